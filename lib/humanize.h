/* Numbers for people to read. */
#pragma once

#include "lib/text.h"

/* "127.310 ms", "0.412 us", "1m 02.5s". */
void text_duration(struct text *text, int64_t nanoseconds);

/* Three digits or so: "127ms", "1.20s", "412ns". */
void text_short_duration(struct text *text, int64_t nanoseconds);

/* "9120", "20.0M". */
void text_short_count(struct text *text, uint64_t count);

/* "12,408". */
void text_grouped(struct text *text, uint64_t count);

/* "512 B", "3.5 MiB". */
void text_size(struct text *text, uint64_t bytes);
