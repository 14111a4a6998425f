/* A print format compiled into steps, each a literal and the conversion that follows it. */
#pragma once

#include "loaders/ftrace/conversion.h"
#include "loaders/ftrace/expression.h"

/* This many bytes of a literal can always be read, so that a short one is one wide copy. */
#define LITERAL_ROOM 32

enum step_kind {
	STEP_END,
	/* These have no flags, width or precision. */
	STEP_UNSIGNED,
	STEP_SIGNED,
	STEP_HEX,
	STEP_ADDRESS,
	STEP_TEXT,
	STEP_CONVERT, /* anything else */
};

struct step {
	uint8_t kind;
	struct span literal;
	const struct node *value, *width, *precision;
	struct conversion conversion;
};

enum plan_kind {
	PLAN_STEPS,
	PLAN_FIELDS, /* the format cannot be evaluated */
	PLAN_STACK,
	PLAN_BPRINT,
};

/* What the print format tells about a field. */
struct field_hint {
	const struct step *label; /* the step that says what it stands for, or NULL */
	bool is_hex;
};

struct print_plan {
	uint8_t kind;
	const struct step *steps;
	struct field_hint *hints; /* one for each field */
	/* For PLAN_STACK, whose `count` may be NULL, and for PLAN_BPRINT. */
	const struct event_field *data, *count, *caller, *string;
};

/* The slow half of plan_of(). */
const struct print_plan *plan_compile(struct kernel *kernel, const struct event_format *format);

static inline const struct print_plan *plan_of(struct kernel *kernel,
					       const struct event_format *format)
{
	const struct print_plan *plan = atomic_load_explicit(&format->plan, memory_order_acquire);

	return LIKELY(plan) ? plan : plan_compile(kernel, format);
}

/* Appends, raw, the conversion of @step without its literal. */
void step_convert(const struct step *step, const struct record *record, struct text *out);

/* The addresses of a PLAN_STACK's event, without what pads them. */
struct span stack_entries(const struct print_plan *plan, const struct record *record);

/* Appends, raw, the message of a PLAN_BPRINT's event. Appends nothing if it returns false. */
bool bprint_message(const struct print_plan *plan, const struct record *record, struct text *out);
