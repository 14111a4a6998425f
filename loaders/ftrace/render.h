/* An event's text and typed fields. format.h says what a payload must be. */
#pragma once

#include "lib/needle.h"
#include "loaders/ftrace/kernel.h"
#include "loaders/value.h"

/*
 * Appends what the event's print format makes of it, less one final newline and sanitised as
 * SANITIZE_DUMP. Where the format cannot be evaluated, that is "NAME=VALUE" for each field.
 */
void render_event_text(struct kernel *kernel, const struct event_format *format,
		       const uint8_t *payload, uint32_t size, struct text *out);

/* Leads @trail through the text of any event of @format. Returns false if none holds its needle. */
bool render_may_reach(struct kernel *kernel, const struct event_format *format,
		      struct needle_trail *trail);

/*
 * Gives @sink the event's fields, apart from those common to all events. With BTF, the arguments of
 * a traced function follow under their names.
 */
void render_event_fields(struct kernel *kernel, const struct event_format *format,
			 const uint8_t *payload, uint32_t size, struct field_sink *sink);

/* Whether render_event_fields() can give an event of @format a field that the format lacks. */
bool render_adds_fields(struct kernel *kernel, const struct event_format *format);

/* Gives @sink the one field that is @number in @format. */
void render_event_field(struct kernel *kernel, const struct event_format *format, uint32_t number,
			const uint8_t *payload, uint32_t size, struct field_sink *sink);

/*
 * A print format may show "KEY=VALUE" where no field is called KEY. Returns the number by which
 * render_printed_key() knows @key, or -1 if @format does not print it.
 */
int32_t render_find_key(struct kernel *kernel, const struct event_format *format, const char *key);

/* Gives @sink what the event prints after that key, under its name. */
void render_printed_key(struct kernel *kernel, const struct event_format *format, uint32_t number,
			const uint8_t *payload, uint32_t size, struct field_sink *sink);

/* The field whose number render_printed_key() gives for that key, or NULL if there is none. */
const struct event_field *render_field_of_key(struct kernel *kernel,
					      const struct event_format *format, uint32_t number);

/* The enum word_fact bits of @word and the value of @field. */
uint32_t render_test_word(struct kernel *kernel, const struct event_format *format,
			  const struct event_field *field, const uint8_t *payload, uint32_t size,
			  struct span word);

/* Appends, raw, what the print format calls the value of @field, if it names it at all. */
void render_field_label(struct kernel *kernel, const struct event_format *format,
			const struct event_field *field, const uint8_t *payload, uint32_t size,
			struct text *out);
