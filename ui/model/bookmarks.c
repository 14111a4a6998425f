/*
 * A file is named after the hash of the traces' real paths. Its first line is HEADER; each other is
 * an event's number, its time as an integer, and a label, with a tab between them. These files are
 * the user's work: a later format must go on reading this one, and one that is not understood is
 * never overwritten.
 */
#include "ui/model/bookmarks.h"

#include <errno.h>
#include <inttypes.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/quantity.h"
#include "lib/sanitize.h"
#include "lib/user_file.h"
#include "loaders/origin.h"

#define HEADER "tracenav bookmarks 1"
#define MOST_LABEL_BYTES 1024

static void clear_marks(struct bookmarks *bookmarks)
{
	for (size_t i = 0; i < bookmarks->marks.count; i++)
		free(bookmarks->marks.items[i].label);
	bookmarks->marks.count = 0;
}

static void add_mark(struct bookmarks *bookmarks, uint64_t number, int64_t time, const char *label)
{
	struct text clean = { 0 };

	sanitize_append(&clean, label, strnlen(label, MOST_LABEL_BYTES), SANITIZE_LINE);
	*ARRAY_ADD(&bookmarks->marks) = (struct bookmark){ number, time, text_take(&clean) };
}

static int compare_marks(const void *a, const void *b)
{
	const struct bookmark *left = a, *right = b;

	if (left->time != right->time)
		return left->time < right->time ? -1 : 1;
	return COMPARE(left->number, right->number);
}

static void sort_marks(struct bookmarks *bookmarks)
{
	sort_items(bookmarks->marks.items, bookmarks->marks.count, sizeof(struct bookmark),
		   compare_marks);
}

/* An editor may have turned the tabs into spaces. */
static bool parse_mark(struct bookmarks *bookmarks, const char *line)
{
	char *after_number, *after_time;

	errno = 0;

	const uint64_t number = strtoull(line, &after_number, 10);
	const int64_t time = strtoll(after_number, &after_time, 10);
	const char *label = *after_time == '\t' ? after_time + 1 : skip_spaces(after_time);

	if (errno || *line == '-' || after_number == line || after_time == after_number ||
	    (*after_time && label == after_time))
		return false;
	add_mark(bookmarks, number, time, label);
	return true;
}

static bool is_header(const char *line)
{
	return !strncmp(line, HEADER, strlen(HEADER)) && !*skip_spaces(line + strlen(HEADER));
}

static struct error *load(struct bookmarks *bookmarks)
{
	struct lines file = { 0 };
	struct error *error = lines_read(&file, bookmarks->path);

	if (file.lines.count && !is_header(skip_spaces(file.lines.items[0])))
		error = error_new(
			_("%s: not bookmarks that this version knows; the file is left as it is"),
			bookmarks->path);
	else if (file.lines.count)
		clear_marks(bookmarks);
	for (size_t i = 1; i < file.lines.count && !error; i++) {
		const char *line = skip_spaces(file.lines.items[i]);

		if (*line && !parse_mark(bookmarks, line))
			error = error_new(_("%s:%zu: not a bookmark; the file is left as it is"),
					  bookmarks->path, i + 1);
	}
	sort_marks(bookmarks);
	lines_free(&file);
	return error;
}

struct error *bookmarks_open(struct bookmarks *bookmarks, const struct trace_set *set)
{
	struct text key = { 0 };
	bool has_key = true;

	for (uint32_t i = 0; i < set->count; i++) {
		const struct trace *trace = set->members[i].trace;
		char *part = trace->origin ? origin_key(trace->origin) : trace_whole_name(trace);

		has_key &= part != NULL;
		text_printf(&key, "%s\n", part ? part : "");
		free(part);
	}

	char *name = xasprintf("bookmarks/%016" PRIx64, (uint64_t)XXH64(key.data, key.length, 0));

	bookmarks->path = has_key ? state_path(name) : NULL;
	free(name);
	text_free(&key);
	return load(bookmarks);
}

void bookmarks_free(struct bookmarks *bookmarks)
{
	clear_marks(bookmarks);
	free(bookmarks->marks.items);
	free(bookmarks->path);
}

const struct bookmark *bookmarks_find(const struct bookmarks *bookmarks, uint64_t number,
				      int64_t time)
{
	for (size_t i = 0; i < bookmarks->marks.count; i++) {
		if (bookmarks->marks.items[i].number == number &&
		    bookmarks->marks.items[i].time == time)
			return &bookmarks->marks.items[i];
	}
	return NULL;
}

static struct error *save(const struct bookmarks *bookmarks)
{
	struct text file = { 0 };

	if (!bookmarks->path)
		return error_new("%s", _("bookmarks cannot be kept; set XDG_STATE_HOME or HOME"));
	text_string(&file, HEADER "\n");
	for (const struct bookmark *mark = bookmarks->marks.items;
	     mark && mark < bookmarks->marks.items + bookmarks->marks.count; mark++)
		text_printf(&file, "%" PRIu64 "\t%" PRId64 "\t%s\n", mark->number, mark->time,
			    mark->label);

	struct error *error = user_file_write(bookmarks->path, &file);

	text_free(&file);
	return error;
}

struct error *bookmarks_change(struct bookmarks *bookmarks, uint64_t number, int64_t time,
			       const char *label)
{
	struct error *error = load(bookmarks);
	const struct bookmark *old = bookmarks_find(bookmarks, number, time);

	if (old) {
		free(old->label);
		bookmarks->marks.items[old - bookmarks->marks.items] =
			bookmarks->marks.items[--bookmarks->marks.count];
	}
	if (label)
		add_mark(bookmarks, number, time, label);
	sort_marks(bookmarks);
	return error ? error : save(bookmarks);
}

void bookmarks_carry_over(struct bookmarks *bookmarks, const struct bookmarks *old)
{
	for (size_t i = 0; !old->path && i < old->marks.count; i++) {
		const struct bookmark *mark = &old->marks.items[i];

		error_free(bookmarks_change(bookmarks, mark->number, mark->time, mark->label));
	}
}
