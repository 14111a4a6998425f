/* The files of a uftrace data directory. */
#pragma once

#include "loaders/loader.h"

#define UFTRACE_MAGIC "Ftrace!" /* with its NUL, the start of `info` */

struct folder_file {
	const char *name;
	struct input *input;
};

struct folder {
	const char *path;
	ARRAY(struct folder_file) files; /* sorted by name */
	bool is_unfinished;		 /* it is followed, and the recorder has yet to end it */
};

enum probe_answer uftrace_probe(const struct candidate *candidate);

/* Makes the trace's path its directory, and adds the recording's files to the catalog's inputs. */
struct error *uftrace_folder_open(struct folder *folder, struct trace *trace);

/* The place of the first file whose name does not sort before @name. */
size_t uftrace_folder_place(const struct folder *folder, const char *name);

/* NULL if there is no such file. */
struct input *uftrace_folder_find(const struct folder *folder, const char *name);

/* Reports as damage that the file @name is missing, with the @consequence, unless it may come. */
void uftrace_folder_lacks(const struct folder *folder, struct catalog *catalog, const char *name,
			  const char *consequence);

/* The N of a @name that reads "PREFIXN.dat", or -1. */
int32_t uftrace_file_number(const char *name, const char *prefix);

static inline const char *uftrace_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
