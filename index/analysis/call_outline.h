/*
 * Chooses what a call tree shows of a whole program on one screen: `main`, the calls that took
 * longest, and the other tasks. Neighbouring rows that matter less are folded into runs.
 */
#pragma once

#include "index/query/navigate.h"

#define RUN_NAMES 6

/* Two or more neighbouring rows under one caller, or at the top of a task, shown as one. */
struct call_run {
	uint32_t task, depth;
	uint64_t first, end; /* it has the task's events from `first` up to `end` */
	uint64_t calls;	     /* not counting those inside them */
	uint64_t events;     /* that open no call */
	int64_t total;	     /* of the calls; for the start-up, the time until `main` if known */
	bool is_start_up;    /* all that comes before `main`, or before its outermost caller */
	bool has_more_names;
	/* Its functions and events, about by falling time. Unused ones are 0. */
	struct run_name {
		uint32_t name;
		int64_t time;
	} names[RUN_NAMES];
};

/* Set the first paragraph; zero is right for the rest. */
struct call_outline {
	int32_t lines; /* that it may fill, with a heading for each task */
	/* Only find `main`, and unfold the way to it. Otherwise the index must be complete. */
	bool only_start;

	uint32_t task;	      /* that of `main`, or else the one with most calls; or TASK_NONE */
	uint64_t main;	      /* its entry, or ORDINAL_NONE */
	bool shows_all_tasks; /* there are lines for the headings of all */
	ARRAY(uint32_t) open_tasks;
	ARRAY(uint64_t) open_calls;  /* their entries */
	ARRAY(struct call_run) runs; /* no two overlap */
	ARRAY(struct loop) loops;    /* that have rows, so that nobody need survey them again */
};

/* Decodes the trace about once at most. If @job is cancelled, the result means nothing. */
void call_outline_fill(struct call_outline *outline, struct index *index, struct job *job);
void call_outline_free(struct call_outline *outline);
