/* Values as bytes that outlast their event, and can be stored. A blob keeps only its size. */
#pragma once

#include "lib/text.h"
#include "loaders/value.h"

/* A sink that appends what it is given to `out`. */
struct value_packer {
	struct field_sink sink;
	struct text *out;
};

struct value_packer value_packer_of(struct text *out);

/* Gives @sink the packed values, closing all that it opens. Any bytes at all are safe. */
void value_unpack(const void *bytes, size_t size, struct field_sink *sink);
