/* Floating-point numbers as text, exactly as printf writes them in the C locale. */
#pragma once

#include "lib/text.h"

#define REAL_ROOM 64
#define REAL_MOST_DIGITS 17

/* As "%.*g", for a @precision of 1 to REAL_MOST_DIGITS. Needs REAL_ROOM bytes; returns the end. */
char *put_real_general(char *at, double value, int32_t precision);

/* As "%.*g". */
void text_real_general(struct text *text, double value, int32_t precision);

/* As "%.*f". */
void text_real_fixed(struct text *text, double value, int32_t precision);

/* The fewest digits that read back as the same value; as the same float if @single. */
void text_real_exact(struct text *text, double value, bool single);
