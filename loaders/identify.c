#include "loaders/identify.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/extract.h"
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "lib/unwrap.h"

#define HEAD_BYTES 65536
#define MOST_ENTRIES_PROBED 200
#define MOST_TRACES_NAMED 4

static bool is_text(const struct candidate *candidate)
{
	const size_t size = MIN(candidate->head_size, 4096);

	if (size >= 2 && load_u16(candidate->head, false) == 0xfeff)
		return true; /* UTF-16, as Windows redirects output */
	for (size_t i = 0; i < size; i++) {
		const uint8_t byte = candidate->head[i];

		if (byte < 0x20 && !(byte && strchr("\t\n\r\f\033", byte)))
			return false;
	}
	return true;
}

static bool contains(const struct candidate *candidate, const char *text)
{
	return memmem(candidate->head, candidate->head_size, text, strlen(text));
}

/* A Perfetto trace is a run of protobuf fields numbered 1, each with a length. */
static bool is_perfetto(const struct candidate *candidate)
{
	struct reader reader = reader_of(candidate->head, candidate->head_size, false);
	uint32_t packets = 0;

	while (reader_left(&reader)) {
		if (reader_u8(&reader) != 0x0a)
			return false;
		reader_sized(&reader);
		packets += !reader.failed;
	}
	return packets > 0;
}

static const char *describe_foreign_file(const struct candidate *candidate)
{
	if (!candidate->head_size)
		return _("the file is empty; was the recording interrupted, or the disk full?");
	if (candidate->head_size >= SELFMAG && !memcmp(candidate->head, ELFMAG, SELFMAG))
		return _("this is a program or core dump (ELF), not a trace; record a trace of it "
			 "first");
	if (is_text(candidate) &&
	    (contains(candidate, "\"traceEvents\"") || contains(candidate, "\"ph\"")))
		return _(
			"this looks like Chrome JSON, but does not start as an array of events or "
			"as an object with 'traceEvents'; remove what comes before or around that");
	if (candidate->head_size >= 2 && !memcmp(candidate->head, "\xff\xfe", 2))
		return _("this is text in UTF-16; convert it with 'iconv -f UTF-16 -t UTF-8'");
	if (is_text(candidate))
		return _("this is text, but has none of the lines that ftrace prints; if it is a "
			 "tool's report, open the binary recording that it was made from");
	if (is_perfetto(candidate))
		return _("this is a Perfetto trace; convert it with Perfetto's 'traceconv json "
			 "TRACE "
			 "OUT.json' and open OUT.json");
	return NULL;
}

struct error *refuse_without_permission(const char *path)
{
	return error_new(_("%s: no permission to read it; if root recorded it, change its "
			   "owner with 'sudo chown -R'"),
			 path);
}

static struct error *read_head(struct candidate *candidate, uint8_t *head)
{
	struct stat status;

	if (stat(candidate->path, &status))
		return error_from_errno(candidate->path);
	candidate->is_folder = S_ISDIR(status.st_mode);
	candidate->head = head;
	if (!candidate->is_folder && !S_ISREG(status.st_mode))
		return error_new(_("%s: this is a device, not a trace file or folder"),
				 candidate->path);

	const int file = open(candidate->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (file < 0 && errno == EACCES)
		return refuse_without_permission(candidate->path);
	if (file < 0)
		return error_from_errno(candidate->path);

	const ssize_t size = candidate->is_folder ? 0 : read(file, head, HEAD_BYTES);
	struct error *error = size < 0 ? error_from_errno(candidate->path) : NULL;

	candidate->head_size = (size_t)MAX(size, 0);
	close(file);
	return error;
}

static const struct loader *find_loader(const struct candidate *candidate, enum probe_answer *best)
{
	const struct loader *found = NULL;

	*best = PROBE_NO;
	for (const struct loader *const *loader = loaders; *loader && *best != PROBE_YES;
	     loader++) {
		const enum probe_answer answer = (*loader)->probe(candidate);

		if (answer > *best) {
			*best = answer;
			found = *loader;
		}
	}
	return found;
}

/* Appends the names of the traces directly inside @folder, other than those of the format @except,
 * and returns how many there are. */
static uint32_t list_traces(const char *folder, const struct loader *except, uint8_t *head,
			    struct text *names)
{
	struct dirent **entries;
	const int count = scandir(folder, &entries, NULL, alphasort);
	uint32_t found = 0;

	for (int i = 0; i < count; i++) {
		char *path = xasprintf("%s/%s", folder, entries[i]->d_name);
		struct candidate candidate = { .path = path };
		bool is_trace = false;

		if (entries[i]->d_name[0] != '.' && i < MOST_ENTRIES_PROBED) {
			struct error *error = read_head(&candidate, head);
			enum probe_answer answer = PROBE_NO;

			is_trace = !error && find_loader(&candidate, &answer) != except &&
				   answer >= (candidate.is_folder ? PROBE_MAYBE : PROBE_YES);
			error_free(error);
		}
		if (is_trace && ++found <= MOST_TRACES_NAMED)
			text_printf(names, "%s%s", found > 1 ? ", " : "", entries[i]->d_name);
		else if (is_trace && found == MOST_TRACES_NAMED + 1)
			text_string(names, ", ...");
		free(path);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return found;
}

static struct error *explain_refusal(const struct candidate *candidate, uint8_t *head)
{
	const char *advice = candidate->is_folder ? NULL : describe_foreign_file(candidate);
	struct text names = { 0 };
	const uint32_t inside =
		candidate->is_folder ? list_traces(candidate->path, NULL, head, &names) : 0;
	struct error *error;

	for (const struct loader *const *loader = loaders; *loader && !inside; loader++)
		text_printf(&names, "%s%s", names.length ? ", " : "", (*loader)->name);
	if (advice)
		error = error_new("%s: %s", candidate->path, advice);
	else if (inside > 1)
		error = error_new(_("%s: this folder holds several traces (%s); name one, or "
				    "several to merge them"),
				  candidate->path, text_terminate(&names));
	else if (inside)
		error = error_new(_("%s: this folder is not a trace, but holds one; name it: %s"),
				  candidate->path, text_terminate(&names));
	else if (candidate->is_folder)
		error = error_new(_("%s: this folder holds no trace in a known format (%s)"),
				  candidate->path, text_terminate(&names));
	else
		error = error_new(_("%s: not a trace in a known format (%s)"), candidate->path,
				  text_terminate(&names));
	text_free(&names);
	return error;
}

static bool holds_another_format(const char *folder, const struct loader *loader, uint8_t *head)
{
	struct text names = { 0 };
	const uint32_t count = list_traces(folder, loader, head, &names);

	text_free(&names);
	return count;
}

struct error *identify_format(const char *path, const struct loader **loader)
{
	struct candidate candidate = { .path = path };
	uint8_t *head = xcalloc(1, HEAD_BYTES);
	struct error *error = read_head(&candidate, head);
	enum probe_answer answer = PROBE_NO;

	*loader = error ? NULL : find_loader(&candidate, &answer);
	/* A format that searches below a folder must not hide the traces beside its own. */
	if (answer == PROBE_MAYBE && candidate.is_folder &&
	    holds_another_format(path, *loader, head))
		*loader = NULL;
	/* Nor may one that guesses take an archive. Only gzip and zstd are a format's own. */
	if (answer == PROBE_MAYBE && extract_fits(head, candidate.head_size) &&
	    !wrapping_of(head, candidate.head_size))
		*loader = NULL;
	if (!error && !*loader)
		error = explain_refusal(&candidate, head);
	free(head);
	return error;
}
