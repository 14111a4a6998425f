#include "lib/elf_file.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_FOLDER "/usr/lib/debug"
#define LONGEST_BUILD_ID 64
#define CHECKSUM_READ_BYTES (256 << 10)

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

bool elf_file_open(struct elf_file *file, struct sysroot *root, const char *path)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	GElf_Ehdr header;

	*file = (struct elf_file){ .descriptor = sysroot_open(root, path) };
	if (file->descriptor < 0)
		return false;
	pthread_once(&once, start_libelf);
	file->elf = elf_begin(file->descriptor, ELF_C_READ, NULL);
	if (!file->elf)
		close(file->descriptor);
	else if (!gelf_getehdr(file->elf, &header))
		elf_file_close(file);
	return file->elf;
}

void elf_file_close(struct elf_file *file)
{
	if (!file->elf)
		return;
	elf_end(file->elf);
	close(file->descriptor);
	file->elf = NULL;
}

char *elf_build_id_digits(const uint8_t *bytes, size_t size)
{
	struct text digits = { 0 };

	for (size_t i = 0; i < MIN(size, LONGEST_BUILD_ID); i++)
		text_printf(&digits, "%02x", bytes[i]);
	return text_take(&digits);
}

char *elf_file_build_id(const struct elf_file *file)
{
	const void *bytes = NULL;
	const ssize_t size = dwelf_elf_gnu_build_id(file->elf, &bytes);

	return elf_build_id_digits(bytes, (size_t)MAX(size, 0));
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		const char *own = gelf_getshdr(section, header)
					  ? elf_strptr(file->elf, names, header->sh_name)
					  : NULL;

		if (own && !strcmp(own, name))
			return section;
	}
	return NULL;
}

char *elf_build_id_path(const char *build_id)
{
	return xasprintf(DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
}

static char *open_by_build_id(struct elf_file *debug, struct sysroot *root, const char *build_id)
{
	char *path = elf_build_id_path(build_id);
	char *found = elf_file_open(debug, root, path) ? elf_file_build_id(debug) : NULL;

	if (!found || strcmp(found, build_id) != 0) {
		elf_file_close(debug);
		free(path);
		path = NULL;
	}
	free(found);
	return path;
}

static uint32_t checksum_of(const struct elf_file *file)
{
	uint8_t *bytes = xmalloc(CHECKSUM_READ_BYTES);
	uint32_t checksum = 0;
	ssize_t got;

	for (off_t at = 0; (got = pread(file->descriptor, bytes, CHECKSUM_READ_BYTES, at)) > 0;
	     at += got)
		checksum = (uint32_t)crc32(checksum, bytes, (uInt)got);
	free(bytes);
	return checksum;
}

static char *open_by_link(struct elf_file *debug, struct sysroot *root,
			  const struct elf_file *program, const char *path)
{
	static const struct {
		const char *before, *after; /* the program's folder */
	} places[] = { { "", "" }, { "", ".debug/" }, { DEBUG_FOLDER "/", "" } };
	const char *slash = strrchr(path, '/');
	GElf_Word checksum;
	const char *name = dwelf_elf_gnu_debuglink(program->elf, &checksum);

	for (size_t i = 0; name && i < COUNT_OF(places); i++) {
		char *tried =
			xasprintf("%s%.*s%s%s", places[i].before,
				  slash ? (int)(slash + 1 - path) : 0, path, places[i].after, name);

		if (elf_file_open(debug, root, tried) && checksum_of(debug) == checksum)
			return tried;
		elf_file_close(debug);
		free(tried);
	}
	return NULL;
}

char *elf_file_open_debug(struct elf_file *debug, struct sysroot *root,
			  const struct elf_file *program, const char *path)
{
	char *build_id = elf_file_build_id(program);
	char *found = *build_id ? open_by_build_id(debug, root, build_id) : NULL;

	free(build_id);
	return found ? found : open_by_link(debug, root, program, path);
}
