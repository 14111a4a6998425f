/*
 * Tells whether files have only been appended to. To be sure would take reading them all again, so
 * it compares samples: all of a small file, and of a large one both ends and places in between.
 */
#pragma once

#include "lib/input.h"
#include "lib/reader.h"
#include "lib/text.h"

/* Appends what inputs_have_grown() needs to know of the files as they were added. */
void inputs_sample(struct inputs *inputs, struct text *out);

/*
 * Whether each file of the @sample is among @inputs, under any name, and starts with the bytes that
 * it had then. There may be new files.
 */
bool inputs_have_grown(struct inputs *inputs, struct reader sample);
