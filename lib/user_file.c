#include "lib/user_file.h"

#include <errno.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/input.h"
#include "lib/paths.h"
#include "lib/replace.h"
#include "lib/span.h"

static void split(struct lines *lines)
{
	text_terminate(&lines->storage);

	char *at = lines->storage.data;

	for (const char *end = at + lines->storage.length; at < end;) {
		char *stop = at + strcspn(at, "\r\n");

		*ARRAY_ADD(&lines->lines) = at;
		at = stop + 1 + (stop[0] == '\r' && stop[1] == '\n');
		*stop = '\0';
	}
}

struct error *lines_read(struct lines *lines, const char *path)
{
	struct inputs inputs;
	struct input *input;
	struct block *block = NULL;

	if (!path ||
	    (access(path, F_OK) && (errno == ENOENT || errno == ENOTDIR || errno == EACCES)))
		return NULL;
	inputs_init(&inputs);

	struct error *error = inputs_add(&inputs, path, &input);

	if (!error)
		error = input_read_all(input, &block);
	if (block && memchr(block->data, 0, block->size)) {
		error = error_new(_("%s: not UTF-8 text; save it again as UTF-8"), path);
	} else if (block) {
		const size_t skip = byte_order_mark_length(block->data, block->size);

		text_append(&lines->storage, block->data + skip, block->size - skip);
		split(lines);
	}
	block_unref(block);
	inputs_free(&inputs);
	return error;
}

void lines_free(struct lines *lines)
{
	free(lines->lines.items);
	text_free(&lines->storage);
	*lines = (struct lines){ 0 };
}

char *state_path(const char *name)
{
	char *folder = user_folder("XDG_STATE_HOME", ".local/state");
	char *path = folder ? xasprintf("%s/%s", folder, name) : NULL;

	free(folder);
	return path;
}

char *config_path(void)
{
	char *folder = user_folder("XDG_CONFIG_HOME", ".config");
	char *path = folder ? xasprintf("%s/config", folder) : NULL;

	free(folder);
	return path;
}

struct error *user_file_write(const char *path, const struct text *text)
{
	struct replacement file;
	char *folder = folder_of(path);
	struct error *error =
		make_folders(folder)
			? replacement_open(&file, path, REPLACEMENT_PRIVATE | REPLACEMENT_QUICK,
					   NULL)
			: error_from_errno(path);

	free(folder);
	if (error)
		return error;
	replacement_write(&file, text->data, text->length);
	return replacement_commit(&file);
}
