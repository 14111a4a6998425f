/* What can be told of a file without reading its events: whether it is a trace, and its clock. */
#pragma once

#include "lib/unwrap.h"
#include "loaders/loader.h"

struct chrome_header {
	enum probe_answer answer;
	enum wrapping wrapping;
	int64_t origin; /* to add to every time: what tracenav's own export took off */
	struct clock_link to_unix;
};

/* Reads up to the first events, and the last bytes of a file that is not compressed. */
struct chrome_header chrome_header_read(struct input *input);

/* The loader's probe(). */
enum probe_answer chrome_probe(const struct candidate *candidate);
