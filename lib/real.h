/* Floating-point numbers as text, exactly as printf writes them in the C locale. */
#pragma once

#include "lib/text.h"

/* As "%.*g". */
void text_real_general(struct text *text, double value, int32_t precision);

/* As "%.*f". */
void text_real_fixed(struct text *text, double value, int32_t precision);

/* The fewest digits that read back as the same value; as the same float if @single. */
void text_real_exact(struct text *text, double value, bool single);
