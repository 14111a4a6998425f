/* Why a call was slow, where a stretch of a task's time went, or where to look in a trace. */
#pragma once

#include "index/analysis/why/arguments.h"
#include "index/analysis/why/excess.h"
#include "index/analysis/why/locks.h"
#include "index/analysis/why/places.h"
#include "index/query/whole.h"

enum why_kind {
	WHY_TRACE,
	/*
	 * The call that the event bounds, or else the innermost one open in its task. With none, it
	 * becomes the stretch since that task, or the one that the event switches in, left its CPU.
	 */
	WHY_CALL,
	WHY_STRETCH,
};

struct why_question {
	enum why_kind kind;
	uint64_t ordinal;	     /* of WHY_CALL */
	struct task_stretch stretch; /* of WHY_STRETCH; it is cut to the task's life */
};

/* The segments of the path that differ only in their times. A holder's share counts apart. */
struct path_share {
	struct path_segment longest; /* its `waker` is the answer's, and it has no `holders` */
	struct cpu_holder holder;    /* if it is runnable and has a `cpu` */
	int64_t total, most;
};

/* Zero is an empty one. */
struct why_answer {
	enum why_kind kind;
	struct index *index;
	struct whole_trace whole;

	struct trace_places places; /* of WHY_TRACE */

	/* Of WHY_CALL. */
	struct timed_call call, typical;
	uint64_t calls; /* of its function */
	bool has_typical;
	struct excess excess; /* with no typical call, that side is zero */
	struct argument_changes arguments;
	struct locks locks;
	/* The locks for which, in turn, the holder of the longest one waited meanwhile. */
	ARRAY(struct locks) further_locks;

	/* Of WHY_CALL and WHY_STRETCH. */
	struct task_stretch stretch;
	uint32_t comm;
	bool lacks_call; /* a call was asked for, and none is open */
	bool has_states; /* the task's switches are recorded, so the rest means something */
	int64_t split[PATH_STATE_COUNT];
	ARRAY(struct path_share) shares;
	struct map share_of;
	/* The first LIMIT_WHY_SEGMENTS of the path, for a timeline. */
	ARRAY(struct task_stretch) trail;
	struct arena texts;
};

/*
 * Fills the zeroed @answer, which must be freed either way. Waits for the whole index. If @job is
 * cancelled there is no error, and the answer must not be shown.
 */
struct error *why_ask(struct why_answer *answer, struct index *index, struct why_question question,
		      struct job *job);
void why_answer_free(struct why_answer *answer);

/*
 * Makes @question about the thread @tid in the range of @selection. Of several that had the tid, it
 * takes the one that lived for most of the range. The @index must be complete.
 */
struct error *why_about_thread(struct why_question *question, struct index *index, int64_t tid,
			       const struct selection *selection);
