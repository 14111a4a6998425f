#include "loaders/ctf/binaries.h"

#include <sys/stat.h>
#include <xxhash.h>

#include "lib/demangle.h"
#include "lib/i18n.h"

uint32_t ctf_binaries_add(struct ctf_binaries *binaries, const char *path, size_t length)
{
	const uint64_t key = XXH3_64bits(path, length);

	if (!map_get(&binaries->by_path, key)) {
		*ARRAY_ADD(&binaries->all) = (struct ctf_binary){ .path = xstrndup(path, length) };
		map_set(&binaries->by_path, key, binaries->all.count);
	}
	return (uint32_t)map_get(&binaries->by_path, key) - 1;
}

uint64_t ctf_hash_build_id(const uint8_t *bytes, size_t size)
{
	return XXH3_64bits(bytes, size) | 1;
}

static char *local_path(const struct ctf_binaries *binaries, const char *path)
{
	return xasprintf("%s%s%s", binaries->sysroot, *binaries->sysroot && *path != '/' ? "/" : "",
			 path);
}

static uint64_t stamp_file(const struct ctf_binaries *binaries, const char *recorded)
{
	char *path = local_path(binaries, recorded);
	struct stat status;
	const bool exists = !stat(path, &status);

	free(path);
	if (!exists)
		return 0;

	const int64_t words[] = { (int64_t)status.st_ino, status.st_size,
				  status.st_mtim.tv_sec,  status.st_mtim.tv_nsec,
				  status.st_ctim.tv_sec,  status.st_ctim.tv_nsec };

	return XXH3_64bits(words, sizeof(words));
}

static uint64_t stamp_of(const struct ctf_binaries *binaries, const struct ctf_binary *binary)
{
	return stamp_file(binaries, binary->path) +
	       (binary->debug_path ? stamp_file(binaries, binary->debug_path) : 0);
}

static struct elf_symbols *load_table(const struct ctf_binaries *binaries, const char *recorded)
{
	char *path = local_path(binaries, recorded);
	struct elf_symbols *table = elf_symbols_load(path);

	free(path);
	return table;
}

/* Distributions keep the symbols that they strip in files named by build id. */
static void read_debug_file(const struct ctf_binaries *binaries, struct ctf_binary *binary)
{
	const struct elf_symbols *const stripped = binary->table;
	struct text path = { 0 };

	text_string(&path, "/usr/lib/debug/.build-id/");
	for (size_t i = 0; i < MIN(stripped->build_id_size, 64); i++)
		text_printf(&path, i == 1 ? "/%02x" : "%02x", stripped->build_id[i]);
	text_string(&path, ".debug");
	free(binary->debug_path);
	binary->debug_path = text_take(&path);

	struct elf_symbols *full = load_table(binaries, binary->debug_path);

	if (full && !full->is_stripped) {
		elf_symbols_free(binary->table);
		binary->table = full;
	} else {
		elf_symbols_free(full);
	}
}

static void read_binary(const struct ctf_binaries *binaries, struct ctf_binary *binary)
{
	binary->is_used = binary->is_read = true;
	binary->table = load_table(binaries, binary->path);
	if (binary->table && binary->table->is_stripped && binary->table->build_id_size)
		read_debug_file(binaries, binary);
	binary->stamp = stamp_of(binaries, binary);
	if (!binary->table)
		catalog_warn(binaries->catalog,
			     _("%s%s: no such ELF file, so its functions are shown as addresses; "
			       "--sysroot says where the traced machine's files are"),
			     binaries->sysroot, binary->path);
}

uint32_t ctf_binaries_name(struct ctf_binaries *binaries, uint32_t index, uint64_t base,
			   uint64_t address, uint64_t build_id)
{
	struct ctf_binary *const binary = &binaries->all.items[index];

	if (!binary->is_read)
		read_binary(binaries, binary);

	const struct elf_symbols *const table = binary->table;

	if (!table)
		return 0;
	if (build_id && build_id != ctf_hash_build_id(table->build_id, table->build_id_size)) {
		catalog_warn(binaries->catalog,
			     _("%s%s: not the build that was traced, so its functions are shown as "
			       "addresses"),
			     binaries->sysroot, binary->path);
		return 0;
	}

	const struct elf_symbol *const symbol =
		elf_symbols_find(table, table->is_relocated ? address - base : address);

	if (!symbol)
		return 0;

	char *plain = demangle_short(symbol->name);
	const uint32_t name = catalog_add_string(binaries->catalog, plain ?: symbol->name);

	free(plain);
	return name;
}

static void save_string(struct text *out, const char *string)
{
	text_append(out, string, strlen(string) + 1);
}

void ctf_binaries_save(const struct ctf_binaries *binaries, struct text *out)
{
	save_string(out, binaries->sysroot);
	text_varint(out, binaries->all.count);
	for (size_t i = 0; i < binaries->all.count; i++) {
		const struct ctf_binary *binary = &binaries->all.items[i];

		save_string(out, binary->path);
		save_string(out, binary->debug_path ?: "");
		text_varint(out, binary->is_used);
		text_varint(out, binary->stamp);
	}
}

bool ctf_binaries_load(struct ctf_binaries *binaries, struct reader *saved)
{
	if (strcmp(reader_string(saved), binaries->sysroot) != 0)
		return false;
	for (uint64_t i = 0, count = reader_varint(saved); i < count; i++) {
		const char *const path = reader_string(saved);
		const char *const debug_path = reader_string(saved);

		if (saved->failed || ctf_binaries_add(binaries, path, strlen(path)) != i)
			return false;

		struct ctf_binary *const binary = &binaries->all.items[i];

		binary->debug_path = *debug_path ? xstrdup(debug_path) : NULL;
		binary->is_used = reader_varint(saved);
		binary->stamp = reader_varint(saved);
		if (binary->is_used && binary->stamp != stamp_of(binaries, binary))
			return false;
	}
	return !saved->failed;
}

void ctf_binaries_clear(struct ctf_binaries *binaries)
{
	for (size_t i = 0; i < binaries->all.count; i++) {
		free(binaries->all.items[i].path);
		free(binaries->all.items[i].debug_path);
		elf_symbols_free(binaries->all.items[i].table);
	}
	free(binaries->all.items);
	map_free(&binaries->by_path);
	*binaries =
		(struct ctf_binaries){ .catalog = binaries->catalog, .sysroot = binaries->sysroot };
}
