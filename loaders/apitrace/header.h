/* What comes before the first event. */
#pragma once

#include "loaders/apitrace/plain.h"

/* Raw bytes, each followed by a NUL. */
struct property {
	char *name, *value;
	size_t place; /* in the file's order */
};

struct file_header {
	uint32_t version;
	ARRAY(struct property) properties; /* sorted by name, each name once */
	uint64_t size;
};

/* Reads @header, which starts zeroed and needs freeing even after an error. */
struct error *file_header_read(struct file_header *header, struct plain_reader *plain);
void file_header_free(struct file_header *header);

/* Whether the data starts with a header and then a call, or is only a header. */
bool file_header_is_plausible(struct plain_reader *plain);
