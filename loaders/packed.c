#include "loaders/packed.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/confined.h"
#include "lib/i18n.h"
#include "lib/path_alias.h"
#include "lib/paths.h"
#include "loaders/identify.h"

#define HEAD_BYTES 512
#define MOST_TRACES_NAMED 4

/* The first few paths of one kind, and how many there were. */
struct found_paths {
	char *paths[MOST_TRACES_NAMED];
	uint32_t count;
};

struct archive_search {
	struct found_paths traces, archives;
	uint32_t probes;
};

static bool is_packed(const char *path)
{
	struct stat status;
	uint8_t head[HEAD_BYTES];
	const int file = !stat(path, &status) && S_ISREG(status.st_mode)
				 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
				 : -1;

	if (file < 0)
		return false;

	const ssize_t size = read(file, head, sizeof(head));

	close(file);
	return size > 0 && extract_fits(head, (size_t)size);
}

/* Returns the archive that @path is, or leads through; or NULL. To be freed. */
static char *archive_on(const char *path)
{
	char *part = xstrdup(path);
	struct stat status;

	for (char *slash; stat(part, &status) && errno == ENOTDIR && (slash = strrchr(part, '/'));)
		*slash = '\0';
	if (is_packed(part))
		return part;
	free(part);
	return NULL;
}

static void add_found(struct found_paths *found, const char *path)
{
	if (found->count++ < MOST_TRACES_NAMED)
		found->paths[found->count - 1] = xstrdup(path);
}

static void free_found(struct found_paths *found)
{
	for (uint32_t i = 0; i < MIN(found->count, MOST_TRACES_NAMED); i++)
		free(found->paths[i]);
}

/* macOS adds a hidden file for each, and in a zip file a folder for those. */
static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0;
}

static void search(struct archive_search *found, const char *path, bool is_top)
{
	struct dirent **entries = NULL;
	const struct loader *loader;
	struct error *error = identify_format(path, &loader);
	const int count = error || is_top ? scandir(path, &entries, is_visible, alphasort) : -1;
	/* A format that searches below a folder should start at the one that was packed. */
	const bool is_trace = !error && count != 1;

	found->probes++;
	if (is_trace)
		add_found(&found->traces, path);
	else if (count < 0 && is_packed(path))
		add_found(&found->archives, path);
	for (int i = 0; i < count; i++) {
		char *child = xasprintf("%s/%s", path, entries[i]->d_name);

		if (!is_trace && found->traces.count <= MOST_TRACES_NAMED &&
		    found->probes < LIMIT_ARCHIVE_PROBES)
			search(found, child, false);
		free(child);
		free(entries[i]);
	}
	free(entries);
	error_free(error);
}

static struct error *refuse_several(const struct packing_layer *layer,
				    const struct found_paths *found)
{
	const size_t skipped = strlen(layer->files.folder) + 1;
	struct text names = { 0 };

	for (uint32_t i = 0; i < MIN(found->count, MOST_TRACES_NAMED); i++)
		text_printf(&names, "%s%s", i ? ", " : "", found->paths[i] + skipped);
	if (found->count > MOST_TRACES_NAMED)
		text_string(&names, ", ...");

	struct error *error = error_new(_("%s: this archive holds several traces (%s); name one as "
					  "%s/%s, or several to merge them"),
					layer->name, text_terminate(&names), layer->name,
					found->paths[0] + skipped);

	text_free(&names);
	return error;
}

/* Sets @path to the archive's one trace, or failing that to its one archive. */
static struct error *choose(const struct packing_layer *layer, char **path)
{
	struct archive_search found = { 0 };
	struct error *error = NULL;

	search(&found, layer->files.folder, true);

	const struct found_paths *best = found.traces.count ? &found.traces : &found.archives;

	if (best->count == 1)
		*path = xstrdup(best->paths[0]);
	else if (best->count)
		error = refuse_several(layer, best);
	else if (layer->files.report.damage)
		error = error_new("%s", _("no trace can be read from it"));
	else
		error = error_new(
			_("%s: this archive holds no trace in a known format; to learn why "
			  "a file in it is none, open %s/FILE"),
			layer->name, layer->name);
	free_found(&found.traces);
	free_found(&found.archives);
	return error;
}

/* Sets @path to what @rest, the part of the user's path after the archive, names in it. */
static struct error *look_inside(const struct packing_layer *layer, const char *rest, char **path)
{
	char *member = confined_path(rest);
	struct error *error = NULL;

	if (!member) {
		error = error_new("%s%s: %s", layer->name, rest, strerror(ENOTDIR));
	} else if (layer->files.report.is_sole_file) {
		char *file = xasprintf("%s/" EXTRACTED_SOLE_FILE, layer->files.folder);

		path_alias_add(file, layer->name, true);
		*path = xasprintf("%s%s%s", file, *member ? "/" : "", member);
		free(file);
	} else if (*member) {
		*path = xasprintf("%s/%s", layer->files.folder, member);
	} else {
		error = choose(layer, path);
	}
	free(member);
	return error;
}

/* Unpacks the @archive on @path, and moves @path into the copy. */
static struct error *enter(struct packing *packing, const char *archive, char **path,
			   const uint64_t *content, copy_watcher *watcher)
{
	struct packing_layer *layer = &packing->layers[packing->count];
	char *name = path_alias_apply(archive), *inside = NULL;

	name = name ? name : xstrdup(archive);

	struct error *error = unpacked_open(&layer->files, archive, name, content, watcher);

	if (error) {
		free(name);
		return error;
	}
	layer->name = name;
	if (!packing->count++)
		packing->file = xstrdup(archive);
	path_alias_add(layer->files.folder, name, true);
	if ((error = look_inside(layer, *path + strlen(archive), &inside)))
		return error;
	free(*path);
	*path = inside;
	return NULL;
}

static char *member_name(const struct packing *packing, const char *path)
{
	char *shown = path_alias_apply(path);
	const size_t skipped = strlen(packing->layers[0].name);
	char *member = shown && strlen(shown) > skipped ? xstrdup(shown + skipped + 1) : NULL;

	free(shown);
	return member;
}

struct error *packing_open(struct packing *packing, char **path, const char *name,
			   const uint64_t *content, copy_watcher *watcher,
			   const struct loader **loader)
{
	struct error *error;

	for (char *archive;
	     (error = identify_format(*path, loader)) && (archive = archive_on(*path));) {
		error_free(error);
		if (packing->count == LIMIT_ARCHIVE_NESTING)
			error = error_new(_("%s: holds archives inside each other, deeper than the "
					    "limit of %d; unpack it yourself"),
					  name, LIMIT_ARCHIVE_NESTING);
		else
			error = enter(packing, archive, path, packing->count ? NULL : content,
				      watcher);
		free(archive);
		if (error)
			break;
	}
	if (error || !packing->count)
		return packing_explain(packing, error);
	packing->member = member_name(packing, *path);
	path_alias_add(*path, name, false);
	return NULL;
}

struct error *packing_put_off(const char *path, const struct loader **loader)
{
	struct error *error = identify_format(path, loader);

	if (!error || !is_packed(path))
		return error;
	error_free(error);
	return error_new(
		_("%s: this is compressed or an archive, and is opened once all of it has come"),
		path);
}

void packing_close(struct packing *packing)
{
	for (uint32_t i = 0; i < packing->count; i++) {
		unpacked_close(&packing->layers[i].files);
		free(packing->layers[i].name);
	}
	free(packing->file);
	free(packing->member);
}

void packing_report(const struct packing *packing, struct catalog *catalog)
{
	for (uint32_t i = 0; i < packing->count; i++) {
		const struct packing_layer *layer = &packing->layers[i];
		struct error *damage = extract_explain_damage(&layer->files.report, layer->name);
		struct error *left_out =
			extract_explain_left_out(&layer->files.report, layer->name);

		if (damage)
			catalog_damage_error(catalog, damage);
		if (left_out)
			catalog_warn(catalog, "%s", left_out->message);
		error_free(left_out);
	}
}

struct error *packing_explain(const struct packing *packing, struct error *error)
{
	for (uint32_t i = 0; error && i < packing->count; i++) {
		const struct packing_layer *layer = &packing->layers[i];
		struct error *cause =
			error_first(extract_explain_damage(&layer->files.report, layer->name),
				    extract_explain_left_out(&layer->files.report, layer->name));

		if (cause) {
			struct error *both = error_new("%s (%s)", cause->message, error->message);

			error_free(cause);
			error_free(error);
			return both;
		}
	}
	return error;
}
