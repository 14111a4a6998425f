#include "loaders/ctf/binaries.h"

#include <xxhash.h>

#include "lib/demangle.h"
#include "lib/elf_file.h"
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

static uint64_t hash_digits(const char *digits)
{
	return XXH3_64bits(digits, strlen(digits)) | 1;
}

uint64_t ctf_hash_build_id(const uint8_t *bytes, size_t size)
{
	char *digits = elf_build_id_digits(bytes, size);
	const uint64_t hash = hash_digits(digits);

	free(digits);
	return hash;
}

static void read_binary(struct ctf_binaries *binaries, struct ctf_binary *binary)
{
	binary->is_read = true;
	binary->table = elf_symbols_load(&binaries->root, binary->path);
	if (!binary->table)
		catalog_warn(binaries->catalog,
			     _("%s%s: no such ELF file, so its functions are shown as addresses; "
			       "--sysroot says where the traced machine's files are"),
			     binaries->root.folder, binary->path);
}

static struct elf_symbol *find_symbol(struct ctf_binaries *binaries, uint32_t index, uint64_t base,
				      uint64_t address, uint64_t build_id)
{
	struct ctf_binary *const binary = &binaries->all.items[index];

	if (!binary->is_read)
		read_binary(binaries, binary);

	const struct elf_symbols *const table = binary->table;

	if (!table)
		return NULL;
	if (build_id && build_id != hash_digits(table->build_id)) {
		catalog_warn(binaries->catalog,
			     _("%s%s: not the build that was traced, so its functions are shown as "
			       "addresses"),
			     binaries->root.folder, binary->path);
		return NULL;
	}
	return elf_symbols_find(table, table->is_relocated ? address - base : address);
}

bool ctf_binaries_locate(struct ctf_binaries *binaries, uint32_t index, uint64_t base,
			 uint64_t address, uint64_t build_id, struct text *path, uint32_t *line)
{
	struct elf_symbol *const symbol = find_symbol(binaries, index, base, address, build_id);

	return symbol && elf_symbols_locate(binaries->all.items[index].table, &binaries->root,
					    symbol, path, line);
}

uint32_t ctf_binaries_name(struct ctf_binaries *binaries, uint32_t index, uint64_t base,
			   uint64_t address, uint64_t build_id)
{
	const struct elf_symbol *const symbol =
		find_symbol(binaries, index, base, address, build_id);

	if (!symbol)
		return 0;

	char *plain = demangle_short(symbol->name);
	const uint32_t name = catalog_add_string(binaries->catalog, plain ?: symbol->name);

	free(plain);
	return name;
}

void ctf_binaries_save(const struct ctf_binaries *binaries, struct text *out)
{
	sysroot_save(&binaries->root, out);
	text_varint(out, binaries->all.count);
	for (size_t i = 0; i < binaries->all.count; i++)
		text_append(out, binaries->all.items[i].path,
			    strlen(binaries->all.items[i].path) + 1);
}

bool ctf_binaries_load(struct ctf_binaries *binaries, struct reader *saved)
{
	if (!sysroot_is_unchanged(&binaries->root, saved))
		return false;
	for (uint64_t i = 0, count = reader_varint(saved); i < count; i++) {
		const char *const path = reader_string(saved);

		if (saved->failed || ctf_binaries_add(binaries, path, strlen(path)) != i)
			return false;
	}
	return !saved->failed;
}

void ctf_binaries_clear(struct ctf_binaries *binaries)
{
	for (size_t i = 0; i < binaries->all.count; i++) {
		free(binaries->all.items[i].path);
		elf_symbols_free(binaries->all.items[i].table);
	}
	free(binaries->all.items);
	map_free(&binaries->by_path);
	sysroot_clear(&binaries->root);
	*binaries = (struct ctf_binaries){ .catalog = binaries->catalog, .root = binaries->root };
}
