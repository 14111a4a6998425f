/* The events whose text is not a list of key=value, and the fields that can be read from it. */
#pragma once

#include "loaders/ftrace_text/scan.h"

#define FORM_FIELDS 10

/* The spans point into the text, but for the names. */
struct ftrace_form_match {
	size_t count;
	struct ftrace_form_field {
		/* 'd' decimal, 'x' hex, 'v' a device as "254,0", 'w' a word, 's' any text */
		char type;
		struct span name, text;
	} fields[FORM_FIELDS];
};

/* Returns false unless @detail has one of the forms that are known for the event @name. */
bool ftrace_form_match(struct span name, struct span detail, struct ftrace_form_match *match);

/* The text of the field @name, with NULL `data` if there is none. */
struct span ftrace_form_value(const struct ftrace_form_match *match, const char *name);
