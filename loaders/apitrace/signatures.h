/*
 * The signatures met so far. They never change once added, and can be looked up without a lock
 * while another thread adds more. Their names are sanitised.
 */
#pragma once

#include "lib/needle.h"
#include "loaders/apitrace/meaning.h"
#include "loaders/apitrace/rules.h"
#include "loaders/catalog.h"

/* Ids below this are looked up directly. Recorders number from 0. */
#define DIRECT_SIGNATURE_IDS 65536
/* This many bytes can be read at any of a signature's names. */
#define SIGNATURE_NAME_ROOM 32

enum signature_kind {
	SIGNATURE_FUNCTION, /* body: name count name... */
	SIGNATURE_STRUCT,   /* name count name... */
	SIGNATURE_ENUM,	    /* count (name number)..., with numbers as two's complement */
	SIGNATURE_BITMASK,  /* count (name number)... */
	SIGNATURE_FRAME,    /* frame details */
	SIGNATURE_KINDS,
};

/* An argument, a struct's member, an enumerator or a flag. */
struct member {
	struct name name;
	union {
		struct name lead; /* ", name = " */
		uint64_t value;
	};
};

/* A frame of a backtrace. What it lacks is NULL or -1. */
struct backtrace_frame {
	const char *module, *function, *file;
	int64_t line, offset;
};

struct signature {
	uint64_t position; /* of its body */
	uint32_t count;
	uint32_t ordinal; /* among all signatures, in the file's order */
	struct member *members;
	struct name name; /* for a frame, its whole line */
	union {
		struct {
			uint32_t name_id; /* in the catalog */
			enum call_meaning meaning;
			struct function_rules rules;
		};
		bool is_guid;
		struct map first_members; /* of an enum, by value */
		struct backtrace_frame frame;
	};
	/* The rest is private. */
	enum signature_kind kind;
	uint64_t id;
	const uint8_t *body;
	size_t body_size;
};

struct signatures {
	uint32_t version;      /* of the file format, which says how events refer to signatures */
	const char *frame_end; /* for meaning_of_function() */
	/* The rest is private. */
	struct catalog *catalog;
	const struct signature *_Atomic (*direct)[DIRECT_SIGNATURE_IDS];
	pthread_mutex_t lock;
	struct map others[SIGNATURE_KINDS]; /* id to ordinal + 1 */
	ARRAY(struct signature *) all;
	struct arena arena;
	size_t memory;
	bool is_complete; /* the file defines no others */
	struct map words; /* by hash: one more than what signatures_may_name_value() found */
};

void signatures_init(struct signatures *signatures, struct catalog *catalog);
void signatures_free(struct signatures *signatures);

/* For signatures_find() only. */
const struct signature *signatures_find_other(struct signatures *signatures,
					      enum signature_kind kind, uint64_t id);

/* Returns NULL if no reader has met it yet. */
static ALWAYS_INLINE const struct signature *signatures_find(struct signatures *signatures,
							     enum signature_kind kind, uint64_t id)
{
	if (UNLIKELY(id >= DIRECT_SIGNATURE_IDS))
		return signatures_find_other(signatures, kind, id);
	return atomic_load_explicit(&signatures->direct[kind][id], memory_order_acquire);
}

/*
 * Adds the signature whose @body was at @position, unless it is there already, and returns it.
 * Returns NULL if the body is malformed or signatures would take too much memory.
 */
const struct signature *signatures_add(struct signatures *signatures, enum signature_kind kind,
				       uint64_t id, uint64_t position, struct reader body);

/* These are for the index, which keeps the signatures as far as it has come. */
void signatures_save(struct signatures *signatures, struct text *out);
bool signatures_load(struct signatures *signatures, struct reader *saved);

/* Notes that the trace defines no more. */
void signatures_complete(struct signatures *signatures);

/* Whether a function that has been met has this @meaning. */
bool signatures_have_meaning(struct signatures *signatures, enum call_meaning meaning);

/* Appends the names of @signature and of its members, each after a space. */
void signature_append_names(const struct signature *signature, struct text *out);

/*
 * Returns false if no enum, bitmask or struct of the file has @word in a name. That is known only
 * once the signatures have been saved or loaded.
 */
bool signatures_may_name_value(struct signatures *signatures, const struct needle *word);

/* The first of an enum's names for @value, or NULL. */
static inline const struct name *enumerator_name(const struct signature *signature, uint64_t value)
{
	const uint64_t found = map_get(&signature->first_members, value);

	return found ? &signature->members[found - 1].name : NULL;
}

/*
 * Appends @mask as the names of its flags and the rest in hex, with @separator between them.
 * Returns whether it had a name for any.
 */
bool bitmask_append(const struct signature *signature, uint64_t mask, const char *separator,
		    struct text *out);
