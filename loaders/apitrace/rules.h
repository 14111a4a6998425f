/*
 * What calls do to the state of their API, as tables. rules_gl.c and rules_d3d.c hold the rows,
 * rules.c finds a function's row, and model.c carries it out.
 */
#pragma once

#include "loaders/api_state.h"

struct effect;
struct signature;

enum handle_kind {
	HANDLE_NONE,
	HANDLE_CONTEXT,
	HANDLE_TEXTURE,
	HANDLE_BUFFER,
	HANDLE_PROGRAM,
	HANDLE_SHADER,
	HANDLE_ASSEMBLY, /* a program of ARB_vertex_program or ARB_fragment_program */
	HANDLE_PIPELINE,
	HANDLE_VERTEX_ARRAY,
	HANDLE_FRAMEBUFFER,
	HANDLE_RENDERBUFFER,
	HANDLE_SAMPLER,
	HANDLE_QUERY,
	HANDLE_FEEDBACK,
	HANDLE_LIST,
	HANDLE_SYNC,
	HANDLE_INTERFACE, /* any object of Direct3D */
	HANDLE_KINDS,
};

/* Besides a field's index, a setting's value can be one of these. */
enum value_source {
	FROM_LAST = -1,
	FROM_NEXT_TO_LAST = -2,
	FROM_RESULT = -3,
	FROM_TRUE = -4,
	FROM_FALSE = -5,
	FROM_ZERO = -6,
	FROM_NULL = -7,
	FROM_ARRAY_BUFFER = -8, /* what is bound to GL_ARRAY_BUFFER */
	FROM_ELSEWHERE = -9,	/* the item, if there is one, becomes unknown */
	FROM_DEFAULT = -10,	/* the item, if there is one, is as if no call had set it */
};

/* These go with an `enum item_flag`. */
enum setting_flag {
	SETS_ALL_INDEXES = 1 << 8, /* it also replaces NAME[1], NAME[2] and so on */
	SETS_NEW_INDEX = 1 << 9,   /* it is one of those */
	SETS_NO_SLOT = 1 << 10,	   /* it is set once, though its rule has slots */
};

/*
 * One item that a call sets. If the value is a handle, the item links to its object. In `name`:
 *   {0} to {9}  that argument, by name if it is an enum; {y} is the next to last
 *   {b0} {t0}   the binding of the buffer or texture target in argument 0
 *   {i0}        "[N]" for that argument (or the slot), or nothing for 0, which glGet reads
 *   {u}         the active texture unit
 *   {s}         the slot, in a rule that has slots
 */
struct setting {
	const char *name;
	int32_t from;
	int32_t to; /* if not 0, the value is the list of the arguments up to this one */
	uint16_t flags;
};

/* Whose items a rule's settings are. */
enum rule_owner {
	OF_CONTEXT,
	OF_SUBJECT,
	OF_VERTEX_ARRAY,
	OF_FEEDBACK,
	OF_RENDERBUFFER,
	OF_DRAW_FRAMEBUFFER,
	OF_READ_FRAMEBUFFER,
	/* What is bound to the target in argument 0: */
	OF_FRAMEBUFFER_TARGET,
	OF_TEXTURE_TARGET,
	OF_BUFFER_TARGET,
	OF_COPY_TARGET, /* the buffer that is bound to the target in argument 1 */
	OF_UNIT_TARGET, /* the texture of the unit in argument 0 and the target in argument 1 */
};

enum rule_flag {
	RULE_IMMEDIATE = 1 << 0,  /* it takes effect even while a display list is being recorded */
	RULE_NO_CONTEXT = 1 << 1, /* it needs no current context */
	RULE_CHANGES = 1 << 2,	  /* it counts as a change of state, though it has no settings */
	RULE_LEVEL_ZERO = 1 << 3, /* its settings apply only if the argument `level` is 0 */
};

struct call_rule {
	/*
	 * A shell pattern, for the function's name with or without a vendor's suffix, or for a
	 * Direct3D method without its interface. The first row that matches counts.
	 */
	const char *pattern;
	const struct setting *settings;	       /* ended by a NULL name; or NULL */
	void (*action)(struct effect *effect); /* instead of effect_apply_settings(); or NULL */
	uint8_t owner;
	uint8_t verb; /* what it does to an owner that is no context; 0 stands for VERB_SET */
	uint8_t flags;
	/* The field that names the object it is about, and of what kind if its name cannot tell. */
	int32_t subject;
	uint8_t kind;
	/*
	 * If `slot_width` is not 0, arrays hold that many elements for each of a run of slots. The
	 * other two are arguments; `first_slot` may be FROM_ZERO.
	 */
	int32_t first_slot, slot_count;
	uint8_t slot_width;
};

#define SETS(...)                                                                                  \
	.settings = (const struct setting[])                                                       \
	{                                                                                          \
		__VA_ARGS__,                                                                       \
		{                                                                                  \
			0                                                                          \
		}                                                                                  \
	}
#define SLOTS(first, count, width)                                                                 \
	.first_slot = (first), .slot_count = (count), .slot_width = (width)

/* Each ends with a NULL pattern. */
extern const struct call_rule gl_rules[], d3d_device_rules[], d3d_object_rules[];

/* The second run of slots that one method sets. d3d_set_outputs() carries it out. */
extern const struct call_rule d3d_output_views_rule;

/* What is worked out once for each function. */
struct function_rules {
	const struct call_rule *rule; /* or NULL */
	/* An `enum handle_kind` for each argument, and then for the result. */
	uint8_t *handles;
	bool is_direct3d, is_device; /* a method of Direct3D; and of a device or device context */
	bool reads_bindings;	     /* it draws or dispatches with all that is bound */
};

/* Fills @rules, whose `handles` has the room, from the names in @function. */
void rules_find(const struct signature *function, struct function_rules *rules);

/* The length of @name without a suffix such as ARB or _EXT. */
size_t length_without_vendor(const char *name);

extern const struct api_model apitrace_model;
