/* The state under which one call runs, as a list of items. */
#pragma once

#include "index/analysis/state_fold.h"
#include "index/analysis/table.h"

/* Tells an object from any other, also from those that have had its number. */
struct object_identity {
	uint64_t id; /* 0 for none */
	uint64_t handle, created_at;
	const char *kind;
};

struct state_row {
	const char *name;
	uint32_t level;	    /* 1 or more if it belongs to the object of an earlier row */
	uint32_t own_start; /* where in `name` that row's name has been left behind */
	struct api_moment set_by;
	bool unknown;
	const char *json; /* the value; NULL if it is unknown or a source */
	const char *text; /* the same for people; for a source, its raw bytes */
	size_t text_length;
	bool is_source;

	struct object_identity object; /* that the value names */
	const char *label;	       /* which the program gave that; or NULL */
	bool deleted;

	bool changed;	      /* see state_view_compare() */
	const char *previous; /* the `text` that it had; NULL if there is none to show */
};

enum state_figure {
	STATE_ITEM_NAME,
	STATE_ITEM_VALUE,
	STATE_ITEM_UNKNOWN,
	STATE_ITEM_SET_BY,
	STATE_ITEM_LABEL,
	STATE_ITEM_DELETED,
};

/* Zero is an empty one. */
struct state_view {
	struct table table;
	ARRAY(struct state_row) rows; /* by name */
	bool has_context;
	struct arena arena;
};

/*
 * Replaces @view with the state just before the indexed event at @ordinal. Fails, and is left
 * incomplete by a cancelled @job, as state_fold_seek() is.
 */
struct error *state_view_fill(struct state_view *view, struct state_fold *fold, uint64_t ordinal,
			      struct job *job);

/* Marks the rows that @earlier lacks, or has with another value. Returns how many there are. */
size_t state_view_compare(struct state_view *view, const struct state_view *earlier);

void state_view_free(struct state_view *view);

struct object_identity object_identify(const struct api_model *model,
				       const struct api_object *object);

/* The name that the program has given @object, or NULL. Valid until @state changes. */
const char *object_label(const struct api_state *state, const struct api_object *object);
