/*
 * Writing a file from the browser: asks for its name, asks before replacing one, then runs a job.
 */
#pragma once

#include "index/export/export.h"
#include "ui/model/context.h"

/* It writes one file at a time. Freeing it cancels that. */
struct saver *saver_new(struct ui_context *ui);
void saver_free(struct saver *saver);

/* Exports the selection as it is when the name is accepted. */
void saver_export(struct saver *saver);

/* The same in @format, to @path; it asks for the name if that is NULL. It takes over the kind of
 * @spans, if any. */
struct error *saver_export_as(struct saver *saver, enum export_format format,
			      struct span_kind *spans, const char *path);

/* Saves the string or blob that is value @number, from 1, of the event at @ordinal. */
void saver_save_value(struct saver *saver, uint64_t ordinal, uint64_t number);

/* Returns whether a file is being written, and says so. */
bool saver_is_in_the_way(struct saver *saver);

/* Tells the user how the job ended, if it has. Once a turn. */
void saver_update(struct saver *saver);
