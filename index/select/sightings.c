#include "index/select/sightings.h"

#include "lib/bisect.h"

/* The notes of a slice are its first ordinal, and then one of these for each call. */
struct sighting_note {
	uint32_t task, at;
};

struct sightings *sightings_new(const struct function_set *functions, const struct catalog *catalog)
{
	struct sightings *sightings = xcalloc(1, sizeof(*sightings));
	struct regex_scratch *scratch = regex_scratch_new();

	for (uint32_t name = 0; name < catalog->name_count; name++) {
		const bool wanted =
			function_set_has(functions, catalog_name(catalog, name), scratch);

		*ARRAY_ADD(&sightings->wanted) = wanted;
		if (wanted)
			name_filter_add(&sightings->names, name);
	}
	regex_scratch_free(scratch);
	return sightings;
}

void sightings_free(struct sightings *sightings)
{
	if (!sightings)
		return;
	for (size_t task = 0; task < sightings->tasks.capacity; task++)
		free(sightings->tasks.items[task].items);
	free(sightings->tasks.items);
	free(sightings->wanted.items);
	free(sightings);
}

void sightings_note(const struct sightings *sightings, const struct slice *slice,
		    struct text *notes)
{
	text_append(notes, &slice->first, sizeof(slice->first));
	for (uint32_t at = 0; at < slice->events.count; at++) {
		const struct event *event = &slice->events.items[at];
		const uint32_t callee = event_callee(event);

		if (callee < sightings->wanted.count && sightings->wanted.items[callee] &&
		    event_starts_row(event))
			text_append(notes, &(struct sighting_note){ event->task, at },
				    sizeof(struct sighting_note));
	}
}

void sightings_add(struct sightings *sightings, const struct text *notes)
{
	struct sighting_note note;
	uint64_t first;

	memcpy(&first, notes->data, sizeof(first));
	for (size_t at = sizeof(first); at < notes->length; at += sizeof(note)) {
		memcpy(&note, notes->data + at, sizeof(note));
		ARRAY_RESERVE(&sightings->tasks, (size_t)note.task + 1);

		struct sighting_list *list = &sightings->tasks.items[note.task];

		if (!list->count || list->items[list->count - 1].first < first)
			ARRAY_ADD(list)->first = first + note.at;
		list->items[list->count - 1].last = first + note.at;
	}
}

bool sightings_between(const struct sightings *sightings, uint32_t task, uint64_t from, uint64_t to)
{
	if (task >= sightings->tasks.capacity)
		return false;

	const struct sighting_list *list = &sightings->tasks.items[task];
	const size_t next = BISECT(at, list->count, list->items[at].last < from);

	return next < list->count && list->items[next].first < to;
}
