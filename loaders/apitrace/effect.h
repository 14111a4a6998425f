/* Carries out one call's rule on the state. */
#pragma once

#include "lib/number.h"
#include "lib/span.h"
#include "loaders/apitrace/payload.h"

#define ITEM_NAME_BYTES 192

/* The loader's own items. */
#define NOTE_SHARED "@shared"	      /* of a context: the name space that it shares with others */
#define NOTE_OWN "@own"		      /* of a context: the name space that it does not */
#define NOTE_RECORDING "@recording"   /* of a context: the list or state block being recorded */
#define NOTE_TARGET "@target"	      /* of a texture or shader, in its title */
#define NOTE_INDEXED "@indexed"	      /* of a context: it has had items of SETS_NEW_INDEX */
#define NOTE_HAS_CONTEXTS "@contexts" /* of the root: the trace says which context is current */
#define NOTE_MAPPINGS "@mappings"     /* of the root: an item for each mapped object */

/* In a recording, a name that starts with this is a pattern for items of linked objects. */
#define RECORDED_OF_OBJECTS '*'

/* Room for an item's name. What does not fit is cut. */
struct item_name {
	char text[ITEM_NAME_BYTES + NUMBER_ROOM];
	size_t length;
};

/* Steps through the elements of a field. One that is no array is its own only element. */
struct element_walk {
	const uint8_t *at;
	uint64_t left;
};

struct effect {
	struct api_state *state;
	struct signatures *signatures;
	const struct call_rule *rule;
	struct api_object *root, *context;
	struct api_object *recording; /* if not NULL, it takes the names of items and none is set */
	uint64_t thread;
	/* In a rule with slots: the present one, and what is left of the setting's array. */
	uint64_t slot;
	struct element_walk elements;
	struct api_call call;
};

/* effect_read.c. A @field is an argument's index, or one of the first `enum value_source`s. */

/* Where its value is, or NULL. */
const uint8_t *effect_value(const struct effect *effect, int32_t field);

/* The index of the argument called @name, or -1. */
int32_t effect_find_argument(const struct effect *effect, const char *name);

/* Its value, or its first element, as an integer; 0 if it has none. */
uint64_t effect_integer(const struct effect *effect, int32_t field);

/* Its text if it is a string, or its name if it is an enum; else empty. */
struct span effect_text(const struct effect *effect, int32_t field);

/* Whether its result says that it failed: a false, or an HRESULT of failure. */
bool effect_failed(const struct effect *effect);

struct element_walk effect_elements(const struct effect *effect, int32_t field);

/* Steps to the next element that is a number, a pointer or NULL. False at the end. */
bool effect_next_handle(const struct effect *effect, struct element_walk *walk, uint64_t *handle);

/* The kind of object that the field names, or HANDLE_NONE; and the field's name. */
enum handle_kind effect_kind(const struct effect *effect, int32_t field);
const char *effect_field_name(const struct effect *effect, int32_t field);

/* Whether the value at @at is a number, a pointer or NULL; if so, stores it. */
bool handle_at(const uint8_t *at, uint64_t *handle);

/*
 * Fills @name from a `struct setting`'s. If that needs the active unit and it is unknown, @name is
 * a shell pattern for every unit's item, and the result is false.
 */
bool effect_expand(const struct effect *effect, const char *pattern, struct item_name *name);

/* Returns @prefix followed by @number, in @name. */
const char *item_name_numbered(struct item_name *name, const char *prefix, uint64_t number);

/* effect_object.c. Each returns NULL if there is none. */

/* "texture", as api_model.kind_name() gives it. */
const char *handle_kind_name(uint8_t kind);

/* What the calling thread has made current. */
struct api_item *effect_current(const struct effect *effect);

/* The item that gives @handle its meaning in the present context. */
struct api_item *effect_naming(const struct effect *effect, enum handle_kind kind, uint64_t handle);

/* Makes @handle name @object from now on. */
void effect_name(struct effect *effect, enum handle_kind kind, uint64_t handle,
		 struct api_object *object);

/* A new object that @field names. It replaces any other of that handle. */
struct api_object *effect_create(struct effect *effect, int32_t field, uint64_t handle);

/* The object of a @handle in @field. One that is not known yet is made, as binding it does. */
struct api_object *effect_object(struct effect *effect, int32_t field, uint64_t handle);

/* That of the rule's `subject`. */
struct api_object *effect_subject(struct effect *effect);

/* The one that the rule's `owner` stands for, touched with the rule's `verb`. */
struct api_object *effect_owner(struct effect *effect);

/* Tells an observer about the objects that @field names. */
void effect_touch(struct effect *effect, int32_t field, enum object_verb verb);

/* Makes @context, which may be NULL, that of the calling thread. */
void effect_make_current(struct effect *effect, struct api_object *context);

/* effect_set.c. An @owner may be NULL, and nothing is then changed. */

/* Returns the item, unless it was only recorded, removed or not reached. */
struct api_item *effect_set(struct effect *effect, struct api_object *owner,
			    const struct setting *setting);

/* Carries out the rule's settings in @owner, for each of its slots. */
void effect_set_all(struct effect *effect, struct api_object *owner);

/* The same in the rule's own owner. */
void effect_apply_settings(struct effect *effect);

/* Shows the item as the handle of @object, or as 0, and links it to that. */
void effect_bind(struct effect *effect, struct api_item *item, struct api_object *object,
		 uint8_t flags);

/* Makes unknown the shown items that match the shell @pattern and were set from @since on. */
void effect_forget(struct effect *effect, struct api_object *owner, const char *pattern,
		   uint64_t since);

/* The same in each object that @owner links to. */
void effect_forget_in_linked(struct effect *effect, struct api_object *owner, const char *pattern,
			     uint64_t since);

/* Removes the items that match the shell @pattern. */
void effect_remove(struct effect *effect, struct api_object *owner, const char *pattern);

/* Makes unknown, in the context, every item whose name @recording took. */
void effect_replay(struct effect *effect, struct api_object *recording);

/* Notes that @object is mapped at @address, or no longer if that is 0. */
void effect_map(struct effect *effect, struct api_object *object, uint64_t address);

/* The actions that the tables name. effect_gl.c, effect_list.c and effect_program.c: */
void gl_create_context(struct effect *effect);
void gl_make_current(struct effect *effect);
void gl_share_lists(struct effect *effect);
void gl_generate(struct effect *effect);
void gl_generate_lists(struct effect *effect);
void gl_delete(struct effect *effect);
void gl_delete_lists(struct effect *effect);
void gl_label(struct effect *effect);
void gl_enable(struct effect *effect);
void gl_client_state(struct effect *effect);
void gl_stencil_faces(struct effect *effect);
void gl_bind_texture(struct effect *effect);
void gl_bind_texture_units(struct effect *effect);
void gl_bind_buffer(struct effect *effect);
void gl_bind_buffer_index(struct effect *effect);
void gl_bind_framebuffer(struct effect *effect);
void gl_attach(struct effect *effect);
void gl_copy_image(struct effect *effect);
void gl_map(struct effect *effect);
void gl_new_list(struct effect *effect);
void gl_call_lists(struct effect *effect);
void gl_push_attributes(struct effect *effect);
void gl_pop_attributes(struct effect *effect);
void gl_create_shader(struct effect *effect);
void gl_shader_source(struct effect *effect);
void gl_compile_shader(struct effect *effect);
void gl_attach_shader(struct effect *effect);
void gl_detach_shader(struct effect *effect);
void gl_link(struct effect *effect);
void gl_locate_uniform(struct effect *effect);
void gl_uniform(struct effect *effect);
void gl_use_stages(struct effect *effect);

/* The kind of object that the first argument of a label or of glGet tells. Needs only `call`. */
enum handle_kind gl_kind_told(const struct effect *effect);

/* A context with its default objects. It shares the names of @partner, unless that is NULL. */
void gl_set_up_context(struct effect *effect, struct api_object *context,
		       const struct api_object *partner);

/* effect_d3d.c: */
void d3d_take_outputs(struct effect *effect);
void d3d_query_interface(struct effect *effect);
void d3d_release(struct effect *effect);
void d3d_map(struct effect *effect);
void d3d_label(struct effect *effect);
void d3d_set_targets(struct effect *effect);
void d3d_set_outputs(struct effect *effect);
void d3d_set_render_target(struct effect *effect);
void d3d_clear_state(struct effect *effect);
void d3d_forget_state(struct effect *effect);
void d3d_begin_block(struct effect *effect);
void d3d_end_block(struct effect *effect);
void d3d_create_block(struct effect *effect);
void d3d_apply_block(struct effect *effect);

/* For both APIs: */
void end_recording(struct effect *effect);
void copy_to_mapping(struct effect *effect);

/* Whether the field @name gives out an object, in a @function that gives out any. */
bool d3d_is_output(const struct signature *function, const char *name);
