/* The small text files that belong to the user: configuration, history and bookmarks. */
#pragma once

#include "lib/error.h"
#include "lib/memory.h"
#include "lib/text.h"

/* Zero is an empty one. */
struct lines {
	ARRAY(char *) lines;
	struct text storage;
};

/* Splits the UTF-8 file at @path into lines, less any CR and BOM. A missing file has none. */
struct error *lines_read(struct lines *lines, const char *path);
void lines_free(struct lines *lines);

/* The path of @name in the user's state folder, to be freed; NULL if there is no home. */
char *state_path(const char *name);

/* The path of the configuration file, to be freed; NULL if there is no home. */
char *config_path(void);

/* Replaces the file at @path in one step, creating its folder. It is private to the user. */
struct error *user_file_write(const char *path, const struct text *text);
