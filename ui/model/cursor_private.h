/* The members of a cursor. Only cursor.c and navigate.c see them. */
#pragma once

#include "ui/model/cursor.h"

#define JUMPS_KEPT 100

struct pending_move {
	enum pending_kind kind;
	struct position position;
	int64_t origin;
	uint64_t from;
	bool backward, wrapped;
	bool quiet;	  /* about landing outside the trace */
	bool previewed;	  /* that has been tried */
	bool checks_time; /* the event must have the time `origin`; if not, that time counts */
	enum action action;
};

/* A job that searches for one related event. */
struct related_search {
	struct job job;
	struct index *index;
	struct cuts *cuts; /* or NULL */
	enum action action;
	uint64_t from, found;
	uint32_t task;
};

struct cursor {
	struct document *doc;
	struct ui_selection *selection;
	struct jobs *jobs;
	struct workspace *workspace;

	uint64_t at;
	uint64_t start; /* where the browser opened, unless the user chose that */
	struct preview preview;
	bool previewing;
	bool is_placed;
	uint64_t filter_version; /* that it has followed */
	struct {
		uint64_t at;
		enum tab tab;
	} jumps[JUMPS_KEPT];
	uint32_t jump_count;
	struct pending_move pending;
	struct related_search related;
	struct bookmarks bookmarks;
};
