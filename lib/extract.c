/*
 * gzip and zstd are undone by unwrap.h before libarchive gets the bytes. Its own filters drop the
 * last 64 KiB before a cut, never test gzip's checksum, and refuse what `zstd --long=31` makes.
 */
#include "lib/extract.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/confined.h"
#include "lib/i18n.h"
#include "lib/libarchive.h"
#include "lib/limits.h"
#include "lib/unwrap.h"

#define READ_BYTES (128 << 10)
#define LINK_PASSES 8

struct waiting_link {
	char *path, *target; /* the target is NULL once the link has been made */
};

struct extraction {
	struct libarchive library;
	struct archive *archive;
	locale_t utf8;
	struct input *input;
	struct unwrapper *unwrapper; /* or NULL, and then `offset` is the place in the input */
	uint64_t offset;
	bool met_end; /* a read has found no more bytes */
	void *buffer;

	struct confined tree;
	uint64_t files, limit;
	ARRAY(struct waiting_link) links;
	struct copy_status status;
	copy_watcher *watcher;
	struct extract_report *report;
	struct error *error; /* it ends the work */
};

#define MAGIC(offset, bytes)                                                                       \
	{                                                                                          \
		offset, sizeof(bytes) - 1, bytes                                                   \
	}

static const struct {
	size_t offset, size;
	const char *bytes;
} archive_magics[] = {
	MAGIC(257, "ustar"),	      MAGIC(0, "PK\3\4"),      MAGIC(0, "PK\5\6"),
	MAGIC(0, "7z\xbc\xaf"),	      MAGIC(0, "\xfd\x37zXZ"), MAGIC(0, "BZh"),
	MAGIC(0, "\x04\x22\x4d\x18"),
};

bool extract_fits(const void *head, size_t size)
{
	for (size_t i = 0; i < COUNT_OF(archive_magics); i++) {
		const size_t offset = archive_magics[i].offset, length = archive_magics[i].size;

		if (size >= offset + length &&
		    !memcmp((const char *)head + offset, archive_magics[i].bytes, length))
			return true;
	}
	return wrapping_of(head, size);
}

static void fail(struct extraction *work, struct error *error)
{
	work->error = error_first(work->error, error);
}

static void note_damage(struct extraction *work, enum extract_damage damage, const char *entry)
{
	struct extract_report *report = work->report;
	const char *cause = work->library.error_string(work->archive);

	if (report->damage)
		return;
	report->damage = damage;
	snprintf(report->damaged_entry, EXTRACT_NOTE_BYTES, "%s",
		 report->is_sole_file ? "" : entry);
	snprintf(report->cause, EXTRACT_NOTE_BYTES, "%s", cause ? cause : "");
}

/* libarchive has failed. It has no code for a cut, but then it has asked for bytes in vain. */
static void note_read_failure(struct extraction *work, const char *entry)
{
	const bool is_corrupt = work->unwrapper && unwrapper_is_broken(work->unwrapper) &&
				!unwrapper_is_cut(work->unwrapper);

	note_damage(work,
		    is_corrupt	    ? EXTRACT_CHECKSUM
		    : work->met_end ? EXTRACT_CUT
				    : EXTRACT_DAMAGED,
		    entry);
}

static void leave_out(struct extraction *work, const char *entry)
{
	if (!work->report->left_out++)
		snprintf(work->report->first_left_out, EXTRACT_NOTE_BYTES, "%s", entry);
}

/* Making @entry has failed. Some values of errno blame its name, and the others the disk. */
static void note_write_failure(struct extraction *work, const char *entry)
{
	if (errno == ENOENT || errno == ENOTDIR || errno == EISDIR || errno == ENAMETOOLONG ||
	    errno == EINVAL || errno == EILSEQ || errno == EMLINK)
		leave_out(work, entry);
	else
		fail(work, copy_failed(work->status.name, errno));
}

/* Returns whether to go on. */
static bool show_progress(struct extraction *work)
{
	const uint64_t used = work->unwrapper ? unwrapper_offset(work->unwrapper) : work->offset;

	/* A zip file is read from its end first. */
	work->status.percent =
		work->files ? (uint32_t)MIN(used * 100 / MAX(work->input->size, 1), 99) : 0;
	if (!work->error && work->watcher && !work->watcher(&work->status))
		fail(work, copy_cancelled(work->status.name));
	return !work->error;
}

static la_ssize_t read_input(struct archive *archive, void *data, const void **bytes)
{
	struct extraction *work = data;

	(void)archive;
	if (!show_progress(work))
		return -1;

	const size_t size =
		work->unwrapper ? unwrapper_read(work->unwrapper, work->buffer, READ_BYTES)
				: input_read(work->input, work->offset, work->buffer, READ_BYTES);

	if (inputs_failed(work->input->owner)) {
		fail(work, error_from_errno(work->status.name));
		return -1;
	}
	work->offset += size;
	work->met_end |= !size;
	*bytes = work->buffer;
	return (la_ssize_t)size;
}

static la_int64_t seek_input(struct archive *archive, void *data, la_int64_t offset, int whence)
{
	struct extraction *work = data;

	(void)archive;
	offset += (la_int64_t)(whence == SEEK_END   ? work->input->size
			       : whence == SEEK_CUR ? work->offset
						    : 0);
	if (offset < 0)
		return ARCHIVE_FATAL;
	work->offset = (uint64_t)offset;
	work->met_end = false;
	return offset;
}

/* Whether the file that began at @before bytes may grow to @size. Holes count, as they are read. */
static bool may_grow(struct extraction *work, uint64_t before, uint64_t size)
{
	if (size > work->limit - before)
		fail(work, copy_too_large(work->status.name));
	return !work->error;
}

/* Returns libarchive's last status. */
static int write_data(struct extraction *work, int file, uint64_t whole_size)
{
	const uint64_t before = work->status.bytes;
	const void *bytes;
	size_t size;
	la_int64_t offset;
	int status = ARCHIVE_FATAL;

	while (show_progress(work) &&
	       (status = work->library.read_data_block(work->archive, &bytes, &size, &offset)) ==
		       ARCHIVE_OK &&
	       may_grow(work, before, (uint64_t)offset) &&
	       may_grow(work, before, (uint64_t)offset + size)) {
		if (!copy_write(file, bytes, size, (uint64_t)offset))
			fail(work, copy_failed(work->status.name, errno));
		work->status.bytes = MAX(work->status.bytes, before + (uint64_t)offset + size);
	}
	/* A sparse file may end in a hole. */
	if (status == ARCHIVE_EOF && before + whole_size > work->status.bytes) {
		if (ftruncate(file, (off_t)whole_size))
			fail(work, copy_failed(work->status.name, errno));
		work->status.bytes = before + whole_size;
	}
	return status;
}

/* Returns false if the archive cannot be read any further. */
static bool write_file(struct extraction *work, struct archive_entry *entry, const char *path)
{
	const uint64_t size = (uint64_t)MAX(work->library.entry_size(entry), 0);

	if (work->library.entry_is_encrypted(entry)) {
		note_damage(work, EXTRACT_ENCRYPTED, path);
		return true;
	}

	const int file = confined_create(&work->tree, path);

	if (file < 0) {
		note_write_failure(work, path);
		return true;
	}

	const int status = write_data(work, file, size);

	if (close(file))
		fail(work, copy_failed(work->status.name, errno));
	if (status != ARCHIVE_EOF)
		note_read_failure(work, path);
	return status != ARCHIVE_FATAL;
}

/* Takes @target over, which is NULL if it lies outside. */
static void write_link(struct extraction *work, const char *path, char *target)
{
	if (!target) {
		leave_out(work, path);
	} else if (!confined_link(&work->tree, path, target)) {
		if (errno == ENOENT && work->links.count < LIMIT_ARCHIVE_LINKS &&
		    strlen(path) + strlen(target) < PATH_MAX) {
			*ARRAY_ADD(&work->links) = (struct waiting_link){ xstrdup(path), target };
			return;
		}
		note_write_failure(work, path);
	}
	free(target);
}

/* A link may lead to another, which comes later. */
static void write_waiting_links(struct extraction *work)
{
	for (uint32_t pass = 1; pass <= LINK_PASSES; pass++) {
		for (size_t i = 0; i < work->links.count; i++) {
			struct waiting_link *link = &work->links.items[i];
			const bool made = !link->target || work->error ||
					  confined_link(&work->tree, link->path, link->target);

			if (!made && pass < LINK_PASSES)
				continue;
			if (!made)
				note_write_failure(work, link->path);
			free(link->path);
			free(link->target);
			*link = (struct waiting_link){ 0 };
		}
	}
	free(work->links.items);
}

/* The names of an entry. NULL where it has none, or where that cannot be converted. */
struct entry_names {
	const char *path, *hard_link, *symbolic_link;
};

/* libarchive converts names to the locale's encoding, but the copy serves every locale. */
static int read_header(struct extraction *work, struct archive_entry **entry,
		       struct entry_names *names)
{
	const struct libarchive *library = &work->library;
	const locale_t usual = uselocale(work->utf8);
	copy_watcher *watcher = work->watcher;

	work->watcher = NULL; /* it would draw in that locale */

	int status;

	/* After a damaged header, each further call tries a tar file's next block. */
	while ((status = library->read_next_header(work->archive, entry)) == ARCHIVE_RETRY)
		note_read_failure(work, "");

	if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
		*names = (struct entry_names){ library->entry_pathname(*entry),
					       library->entry_hardlink(*entry),
					       library->entry_symlink(*entry) };
	work->watcher = watcher;
	uselocale(usual);
	return status;
}

/* Returns false if the archive cannot be read any further. */
static bool write_entry(struct extraction *work, struct archive_entry *entry,
			const struct entry_names *names)
{
	const mode_t type = work->library.entry_filetype(entry);
	const uint64_t before = work->status.bytes,
		       size = (uint64_t)MAX(work->library.entry_size(entry), 0);

	if (!may_grow(work, before, size))
		return false;

	const char *name = work->report->is_sole_file ? EXTRACTED_SOLE_FILE : names->path;
	char *path = name ? confined_path(name) : NULL;
	bool goes_on = true;

	if (path && names->hard_link)
		write_link(work, path, confined_path(names->hard_link));
	else if (path && type == AE_IFLNK && names->symbolic_link)
		write_link(work, path, confined_link_target(path, names->symbolic_link));
	else if (path && type == AE_IFREG)
		goes_on = write_file(work, entry, path);
	else if (!path || type != AE_IFDIR)
		leave_out(work, name ? name : "");
	else if (!confined_make_folder(&work->tree, path))
		note_write_failure(work, path);
	free(path);
	/* What is left out must be read all the same. */
	work->status.bytes = MAX(work->status.bytes, before + size);
	return goes_on;
}

static void write_entries(struct extraction *work)
{
	struct archive_entry *entry;
	struct entry_names names;

	for (uint64_t entries = 1; show_progress(work); entries++) {
		const int status = read_header(work, &entry, &names);

		if (status == ARCHIVE_EOF)
			return;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
			note_read_failure(work, "");
			return;
		}
		work->report->is_sole_file =
			work->library.format(work->archive) == ARCHIVE_FORMAT_RAW;
		/* Neither compressed nor readable as the archive that it starts like. */
		if (work->report->is_sole_file && !work->unwrapper &&
		    work->library.filter_count(work->archive) == 1) {
			note_damage(work, EXTRACT_DAMAGED, "");
			return;
		}
		work->files += work->library.entry_filetype(entry) != AE_IFDIR;

		const bool goes_on = write_entry(work, entry, &names);

		if (MAX(entries, work->files + work->tree.folders) > LIMIT_ARCHIVE_ENTRIES)
			fail(work, error_new(_("%s: holds more than the limit of %d files and "
					       "folders; unpack it yourself"),
					     work->status.name, LIMIT_ARCHIVE_ENTRIES));
		if (!goes_on)
			return;
	}
}

/* The checksum comes after an archive's end mark and its padding. */
static void check_wrapping(struct extraction *work)
{
	const void *unused;

	while (!work->report->damage && may_grow(work, 0, work->offset / 2) &&
	       read_input(NULL, work, &unused) > 0)
		continue;
	if (unwrapper_is_broken(work->unwrapper))
		note_damage(work,
			    unwrapper_is_cut(work->unwrapper) ? EXTRACT_CUT : EXTRACT_CHECKSUM, "");
}

static int open_archive(struct extraction *work)
{
	const struct libarchive *library = &work->library;
	struct archive *archive = work->archive;

	library->read_support_filter_xz(archive);
	library->read_support_filter_bzip2(archive);
	library->read_support_filter_lz4(archive);
	library->read_support_format_tar(archive);
	library->read_support_format_zip(archive);
	library->read_support_format_7zip(archive);
	library->read_support_format_raw(archive);
	if (!work->unwrapper)
		library->read_set_seek_callback(archive, seek_input);
	return library->read_open2(archive, work, NULL, read_input, NULL, NULL);
}

struct error *extract(struct input *input, const char *name, int folder, copy_watcher *watcher,
		      struct extract_report *report)
{
	struct extraction work = { .input = input,
				   .tree.root = folder,
				   .limit = copy_limit(),
				   .status = { .stage = COPY_UNPACKING, .name = name },
				   .watcher = watcher,
				   .report = report };
	struct error *error = libarchive_load(&work.library);
	uint8_t head[4];

	*report = (struct extract_report){ 0 };
	if (error)
		return error_prefix(error, name);
	if (!(work.archive = work.library.read_new()))
		fatal(_("out of memory"));

	const enum wrapping wrapping = wrapping_of(head, input_read(input, 0, head, sizeof(head)));

	if (wrapping) {
		work.unwrapper = unwrapper_open(input, wrapping);
		unwrapper_allow_any_window(work.unwrapper);
	}
	work.buffer = xmalloc(READ_BYTES);
	work.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	if (open_archive(&work) == ARCHIVE_OK)
		write_entries(&work);
	else if (!wrapping || work.offset)
		note_read_failure(&work, "");
	write_waiting_links(&work);
	if (wrapping) {
		check_wrapping(&work);
		unwrapper_close(work.unwrapper);
	}
	work.library.read_free(work.archive);
	if (work.utf8)
		freelocale(work.utf8);
	free(work.buffer);
	return work.error;
}

struct error *extract_explain_damage(const struct extract_report *report, const char *name)
{
	const char *entry = report->damaged_entry;
	char *place = xasprintf("%s%s%s", name, *entry ? "/" : "", entry);
	struct error *error = NULL;

	if (report->damage == EXTRACT_CUT)
		error = error_new(_("%s: the archive is cut short, and the rest is missing; was it "
				    "copied whole?"),
				  place);
	else if (report->damage == EXTRACT_CHECKSUM)
		error = error_new(
			_("%s: the compressed data is damaged, so what was unpacked may be "
			  "wrong or incomplete; get a new copy"),
			place);
	else if (report->damage == EXTRACT_ENCRYPTED)
		error = error_new(_("%s: it is encrypted; unpack it yourself, with its password"),
				  place);
	else if (report->damage)
		error = error_new(_("%s: the archive is damaged (%s), so what was unpacked may be "
				    "wrong or incomplete; get a new copy"),
				  place,
				  *report->cause ? report->cause : _("no header can be read"));
	free(place);
	return error;
}

struct error *extract_explain_left_out(const struct extract_report *report, const char *name)
{
	if (!report->left_out)
		return NULL;
	return error_new(
		P_("%s: %" PRIu32 " entry was left out, '%s': only files, folders and links "
		   "to files inside the archive are unpacked",
		   "%s: %" PRIu32 " entries were left out, such as '%s': only files, folders "
		   "and links to files inside the archive are unpacked",
		   report->left_out),
		name, report->left_out, report->first_left_out);
}
