/* Typed fields, which a loader streams to JSON, filters and the inspector alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum value_kind {
	VALUE_NULL,
	VALUE_BOOLEAN,	/* `integer` is 0 or 1 */
	VALUE_SIGNED,	/* `integer`, as two's complement */
	VALUE_UNSIGNED, /* `integer` */
	VALUE_REAL,	/* `real` */
	VALUE_STRING,	/* `bytes` and `size`: raw, and UTF-8 if the encoding was another */
	VALUE_BLOB,	/* `size` bytes: at `bytes` or, if that is NULL, at the locator `integer` */
	VALUE_STRUCT,	/* named members follow, then close() */
	VALUE_ARRAY,	/* `size` nameless elements follow, then close() */
};

enum value_flag {
	VALUE_HEX = 1 << 0,    /* an address or a mask */
	VALUE_SINGLE = 1 << 1, /* a real that was recorded in 32 bits */
	/* A struct of the same thing in several forms. Filters compare with its first member. */
	VALUE_FORMS = 1 << 2,
};

/* What a word that a user typed has to do with one number. See loader.test_word(). */
enum word_fact {
	WORD_DEFINED = 1 << 0, /* it names a value or a flag that the field can have */
	WORD_SHOWN = 1 << 1,   /* the event's text shows this value so */
	WORD_SET = 1 << 2,     /* it names a flag, all of whose bits are set */
};

/* Its pointers last only for the call that it is passed to. */
struct value {
	enum value_kind kind;
	uint32_t flags;
	const char *name; /* NULL in an array. A call's result is "retval" */
	const char *type; /* as the trace names it, or NULL */
	uint64_t integer;
	double real;
	const void *bytes;
	uint64_t size;
	/* What an integer stands for, or NULL: an enumerator, flags joined by '|', a symbol. */
	const char *label;
	size_t label_length;
};

/* Takes an event's fields in order. They nest no deeper than LIMIT_NESTING. */
struct field_sink {
	void (*value)(struct field_sink *sink, const struct value *value);
	void (*close)(struct field_sink *sink);
};

static inline void sink_signed(struct field_sink *sink, const char *name, int64_t integer)
{
	sink->value(sink, &(struct value){ .kind = VALUE_SIGNED,
					   .name = name,
					   .integer = (uint64_t)integer });
}

static inline void sink_unsigned(struct field_sink *sink, const char *name, uint64_t integer)
{
	sink->value(sink,
		    &(struct value){ .kind = VALUE_UNSIGNED, .name = name, .integer = integer });
}

static inline void sink_string(struct field_sink *sink, const char *name, const void *bytes,
			       size_t size)
{
	sink->value(sink,
		    &(struct value){
			    .kind = VALUE_STRING, .name = name, .bytes = bytes, .size = size });
}
