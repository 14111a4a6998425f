/*
 * The state of an API such as OpenGL, as a graph: objects hold named items, and an item may link to
 * another object. A loader's `struct api_model` says what each call does to the graph; index/ runs
 * the calls through it and reads the result.
 *
 * Everything is an item. A binding is one that links a context to a texture, and an object's number
 * is one that links a name space to it. An object lasts while something links to it, so memory
 * follows what the traced program keeps alive and not the number of its calls.
 */
#pragma once

#include <sys/queue.h>

#include "loaders/loader.h"

enum item_flag {
	ITEM_SHOWN = 1 << 0,   /* a call has set it. Other items are the loader's own notes */
	ITEM_UNKNOWN = 1 << 1, /* that call may have changed it, to a value that is not known */
	ITEM_TEXT = 1 << 2,    /* its value is not kept: api_model.text() reads it from that call */
	ITEM_WEAK = 1 << 3,    /* its link keeps nothing alive, and it goes when the object does */
	ITEM_DRAWN = 1 << 4,   /* a draw that depends on its owner depends on what it links to */
	ITEM_INLINES = 1 << 5, /* the linked object's items are shown as its owner's own */
	ITEM_NESTS = 1 << 6,   /* they are shown below it, as "NAME.THEIRS" */
};

/* Which call did something. */
struct api_moment {
	uint64_t ordinal, number;
};

/* Change its value, title and link only through the functions below. */
struct api_item {
	struct api_object *owner, *link;
	TAILQ_ENTRY(api_item) of_owner;
	LIST_ENTRY(api_item) of_link;
	struct api_moment set_by;
	uint64_t number; /* the loader's own: mostly the value, if that is an integer */
	char *title;	 /* what it is shown as, if not as its name; or NULL */
	uint8_t *value;	 /* see value_pack.h */
	uint32_t value_size;
	uint8_t flags;
	char name[];
};

struct api_object {
	uint64_t id;	     /* never reused, and the same however the state was reached */
	uint64_t handle;     /* what the trace calls it */
	uint64_t created_at; /* an ordinal */
	uint8_t kind;	     /* for api_model.kind_name() */
	bool deleted;	     /* by the program, though something may still link to it */
	bool is_doomed;	     /* private */
	uint32_t holders;    /* the links to it that are not weak */
	TAILQ_HEAD(, api_item) items;
	LIST_HEAD(, api_item) referrers;
	TAILQ_ENTRY(api_object) of_state;
};

/* The title of this item is the name that the program gave its owner. */
#define ITEM_LABEL "@label"

/* What a call does to an object. Of several, the first here describes the call. */
enum object_verb {
	VERB_CREATE,
	VERB_DELETE,
	VERB_FILL,
	VERB_SET,
	VERB_BIND,
	VERB_DRAW,
	VERB_USE,
	VERB_COUNT,
};

struct api_touch {
	struct api_object *object;
	const char *argument; /* the field that names it; NULL if it is reached through a binding */
	enum object_verb verb;
};

struct api_state {
	struct api_moment now; /* the call that is being applied */
	size_t bytes;	       /* about how much memory all of it takes */
	struct text scratch;   /* for the loader to pack values in */

	/* With `observed`, what the call touched. Valid until api_state_settle(). */
	bool observed;
	ARRAY(struct api_touch) touches;
	struct api_object *drawn;   /* the call draws with all that this one depends on; or NULL */
	struct api_object *watched; /* the observer's own; it becomes NULL when the object goes */

	/* The rest is private. */
	struct api_object *roots[LIMIT_TRACES];
	TAILQ_HEAD(, api_object) objects;
	struct map items; /* by a hash of owner and name */
	ARRAY(struct api_object *) doomed;
	uint64_t last_id;
};

/* How an argument counts when two calls are compared. */
enum argument_role {
	ARGUMENT_PLAIN,	     /* by value, unless it is an address */
	ARGUMENT_OFFSET,     /* by value, though its type is a pointer */
	ARGUMENT_HANDLE,     /* it names objects */
	ARGUMENT_NEW_HANDLE, /* it names objects that the call makes */
	ARGUMENT_IGNORED,
};

struct argument_meaning {
	enum argument_role role;
	uint8_t kind; /* of the objects that a handle names */
	bool varies;  /* other events of this `type` may get another answer */
};

/* What a loader implements if its calls are those of an API with state. */
struct api_model {
	uint32_t version; /* raise it when apply() changes what it stores */
	/* Changes @state as @event does. Being `observed` must make no difference to the graph. */
	void (*apply)(struct trace *trace, const struct event *event, struct api_state *state);
	/* The context that @event, which is not applied yet, runs in; or NULL. */
	struct api_object *(*context)(struct trace *trace, const struct event *event,
				      struct api_state *state);
	/* Appends the raw value of the ITEM_TEXT that @event set. */
	void (*text)(struct trace *trace, const struct event *event, struct text *out);
	/* "texture". Any number is safe. */
	const char *(*kind_name)(uint8_t kind);
	/* Whether the call is one that sets or binds something in a context. */
	bool (*changes_state)(struct trace *trace, const struct event *event);
	/* False if no event of this one's `type` has an ARGUMENT_NEW_HANDLE. */
	bool (*creates_objects)(struct trace *trace, const struct event *event);
	/* What the event's field @name is. */
	struct argument_meaning (*argument)(struct trace *trace, const struct event *event,
					    const char *name);
};

struct api_state *api_state_new(void);
void api_state_free(struct api_state *state);

/* Ends a call: frees the objects that nothing holds any more. None is freed at any other time. */
void api_state_settle(struct api_state *state);

/* The object from which all others of the trace with this `source` are reached. */
struct api_object *api_state_root(struct api_state *state, uint8_t source);

/* Notes for an observer that the call does something to @object, which may be NULL. */
void api_state_touch(struct api_state *state, struct api_object *object, enum object_verb verb,
		     const char *argument);

/* Appends the settled @state as varints. Loading returns NULL if the bytes make no sense. */
void api_state_save(const struct api_state *state, struct text *out);
struct api_state *api_state_load(struct reader *saved);

/* Link something to it, or it goes with the call. */
struct api_object *api_object_new(struct api_state *state, uint8_t kind, uint64_t handle);

/* Returns NULL if @owner has no such item, or is NULL. */
struct api_item *api_item_find(const struct api_state *state, const struct api_object *owner,
			       const char *name);

/* What that item links to, or NULL. */
struct api_object *api_item_follow(const struct api_state *state, const struct api_object *owner,
				   const char *name);

/* Finds the item, or adds an empty one that is not shown. */
struct api_item *api_item_get(struct api_state *state, struct api_object *owner, const char *name);

/* @item may be NULL. */
void api_item_remove(struct api_state *state, struct api_item *item);

/* Replaces its link, which may be NULL, and all its flags. */
void api_item_link(struct api_state *state, struct api_item *item, struct api_object *link,
		   uint8_t flags);

/* Replaces its value, as set by the present call. */
void api_item_set(struct api_state *state, struct api_item *item, const void *value, size_t size);

/* Shows it as unknown since the present call, and drops its link. */
void api_item_forget(struct api_state *state, struct api_item *item);

/* Replaces its title with a sanitised copy of @bytes. */
void api_item_set_title(struct api_state *state, struct api_item *item, const char *bytes,
			size_t size);
