#include "lib/user_file.h"

#include <errno.h>
#include <unistd.h>

#include "lib/input.h"
#include "lib/paths.h"
#include "lib/reader.h"
#include "lib/replace.h"
#include "lib/sanitize.h"
#include "lib/span.h"

/* Windows editors save UTF-16 with a byte-order mark. */
static void take_text(struct text *out, const struct block *block)
{
	const uint16_t mark = block->size >= 2 ? load_u16(block->data, false) : 0;
	const size_t skip = byte_order_mark_length(block->data, block->size);

	if (mark != 0xfeff && mark != 0xfffe) {
		text_append(out, block->data + skip, block->size - skip);
		return;
	}
	for (size_t at = 2; at + 2 <= block->size; at += 2) {
		uint32_t character = load_u16(block->data + at, mark == 0xfffe);
		const uint32_t next =
			at + 4 <= block->size ? load_u16(block->data + at + 2, mark == 0xfffe) : 0;

		if ((character & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
			character = 0x10000 + ((character & 0x3ff) << 10 | (next & 0x3ff));
			at += 2;
		}
		utf8_append(out, character);
	}
}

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
	if (block) {
		take_text(&lines->storage, block);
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
