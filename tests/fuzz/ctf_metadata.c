/* An input is a CTF metadata file: TSDL or CTF 2's JSON, plain or in packets. */
#include "loaders/ctf/plan.h"
#include "tests/fuzz/harness.h"

static void lay_out_events(struct ctf_workshop *workshop, const struct ctf_metadata *metadata)
{
	for (size_t i = 0; i < metadata->events.count; i++) {
		struct ctf_layout layout;

		take_error(ctf_lay_out_event(workshop, &metadata->events.items[i], &layout));
	}
}

void fuzz_ctf_metadata(const uint8_t *data, size_t size)
{
	struct block *bytes = block_of(data, size);
	struct catalog *catalog = catalog_new();
	struct ctf_workshop workshop = { .trace_count = size % 2 }; /* a later one is pooled */
	struct ctf_metadata *metadata;

	if (!take_error(ctf_metadata_parse("metadata", bytes, catalog, &metadata)) &&
	    !take_error(ctf_plan_streams(&workshop, metadata)))
		lay_out_events(&workshop, metadata);
	ctf_metadata_free(metadata);
	ctf_workshop_free(&workshop);
	catalog_free(catalog);
	block_unref(bytes);
}
