/* Events as text, in the layout of babeltrace2. */
#pragma once

#include "loaders/ctf/plan.h"
#include "loaders/loader.h"

enum ctf_step_kind {
	CTF_STEP_END,
	CTF_STEP_UNSIGNED,
	CTF_STEP_SIGNED,
	CTF_STEP_HEX,
	CTF_STEP_TEXT,	 /* UTF-8 of a given length */
	CTF_STEP_NUMBER, /* any other number */
	CTF_STEP_BYTES,	 /* any other string, or a blob */
	CTF_STEP_ARRAY,
	CTF_STEP_CHOICE,
	CTF_STEP_HIDDEN,
};

/* Prints a literal, aligns, and prints a field. Structures dissolve into literals and alignment. */
struct ctf_step {
	struct ctf_literal literal;
	uint32_t alignment;
	struct ctf_number number;
	uint16_t slot;
	uint8_t kind;
	const struct ctf_field *field;
	const struct ctf_step *const *children; /* the steps for each of the field's */
};

/* The steps for what is shown of the packet context, or NULL if that is nothing. */
const struct ctf_step *ctf_plan_context_text(struct arena *arena, const struct ctf_layout *layout);

/* Sets the heading and the steps of @plan. */
void ctf_plan_event_text(struct arena *arena, const struct ctf_event_class *class,
			 struct ctf_plan *plan);

/* Prints the fields at @walker, which a walk has found sound. False if they were cut short. */
bool ctf_run_steps(const struct ctf_step *steps, struct ctf_walker *walker, struct text *out);

/* The loader's operations. */
void ctf_text(struct trace *trace, const struct event *event, struct text *out);
void ctf_row_text(struct trace *trace, const struct event *event, struct text *out);
bool ctf_may_hold(struct trace *trace, const struct event *event, const struct needle *needle);
size_t ctf_print(struct trace *trace, const struct event *events, size_t count, struct text *out);
