/*
 * All that is known about an address, worked out once and then found without a lock. Thread-safe;
 * a site lasts as long as the trace.
 */
#pragma once

#include "lib/id_table.h"
#include "loaders/uftrace/specs.h"

#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

struct site {
	uint32_t name;
	uint32_t caller; /* a name such as "main+0x23", on the copy made for one call site; or 0 */
	const struct argument_plan *_Atomic plans[2]; /* indexed by record type; NULL until used */
	struct uftrace_session *session;
	struct place place;
};

struct site_slot {
	_Atomic uint64_t key; /* 0 if free; stored last */
	struct site *site;    /* NULL if the answer depends on which libraries are loaded */
	uint32_t name;	      /* the site's, so that most records need not touch it */
	_Atomic uint16_t value_sizes[2]; /* likewise, by record type, if fixed; 0 until known */
};

/* A session's open hash table. When it grows, the old one stays for whoever is reading it. */
struct site_table {
	struct site_table *older;
	size_t count, mask;
	struct site_slot slots[];
};

struct sites {
	pthread_mutex_t lock;
	struct modules *modules;
	struct specs specs;
	ARRAY(struct site *) all;
	struct id_table known; /* places in `all`, by the hash of what makes a site distinct */
	struct map callers;    /* the hash of a return address and its site, to its name */
	size_t slot_count, unnamed_count;
	struct arena arena;
};

void uftrace_sites_init(struct sites *sites, const struct uftrace_info *info,
			struct modules *modules);
void uftrace_sites_free(struct sites *sites, const struct sessions *sessions);

/* An address has 48 bits. The rest of a key says how many libraries were loaded, if that counts. */
static inline uint64_t site_key(uint64_t address, uint32_t library_count)
{
	return ~(address | (uint64_t)library_count << 48);
}

static inline size_t site_hash(uint64_t key)
{
	return (size_t)((key ^ key >> 32) * HASH_SPREAD >> 40);
}

/* The slot that has @key, or NULL. @table may be NULL. */
static inline struct site_slot *site_slot_of(struct site_table *table, uint64_t key)
{
	if (UNLIKELY(!table))
		return NULL;
	for (size_t at = site_hash(key);; at++) {
		struct site_slot *slot = &table->slots[at & table->mask];
		const uint64_t found = atomic_load_explicit(&slot->key, memory_order_acquire);

		if (LIKELY(found == key))
			return slot;
		if (!found)
			return NULL;
	}
}

/* What site_at() does when the address is new, or lies in a library that was loaded later. */
struct site *uftrace_site_find(struct sites *sites, const struct scope *scope, uint64_t address);

/* The site of a call to @address, which is below 2^48. */
static inline struct site *site_at(struct sites *sites, const struct scope *scope, uint64_t address)
{
	const struct site_slot *slot =
		site_slot_of(atomic_load_explicit(&scope->session->sites, memory_order_acquire),
			     site_key(address, 0));

	return LIKELY(slot && slot->site) ? slot->site : uftrace_site_find(sites, scope, address);
}

/* A copy of @site that says it was called from the return address @caller. */
struct site *uftrace_site_called_from(struct sites *sites, const struct scope *scope,
				      const struct site *site, uint64_t caller);

/* What site_plan() does the first time. */
const struct argument_plan *uftrace_site_make_plan(struct sites *sites, struct site *site,
						   enum record_type type);

/* The values that the site's entries or exits hold. Never NULL. */
static inline const struct argument_plan *site_plan(struct sites *sites, struct site *site,
						    enum record_type type)
{
	const struct argument_plan *plan =
		atomic_load_explicit(&site->plans[type], memory_order_acquire);

	return LIKELY(plan) ? plan : uftrace_site_make_plan(sites, site, type);
}
