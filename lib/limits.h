/* Every limit on untrusted input. Each is well above real traces, and is stated in the manual. */
#pragma once

/* All formats */
#define LIMIT_TRACES 32			 /* traces opened together */
#define LIMIT_STREAMS 524288		 /* streams in all */
#define LIMIT_HOSTS 255			 /* machines told apart; further ones share one entry */
#define LIMIT_HOST_CPUS 1024		 /* CPU numbers of each, if there are several */
#define LIMIT_CPUS 8192			 /* CPU numbers */
#define LIMIT_TASKS 1048576		 /* further tasks share one entry, and have no calls */
#define LIMIT_NAMES 1048576		 /* further names share one entry */
#define LIMIT_NAME_BYTES 4096		 /* a longer name is cut */
#define LIMIT_CALL_DEPTH 65534		 /* deeper calls are shown as plain events */
#define LIMIT_UNSEEN_CALLS 1024		 /* calls assumed open when a record skips levels */
#define LIMIT_NESTING 128		 /* types, values and expressions */
#define LIMIT_METADATA_BYTES (256 << 20) /* one metadata file or section */
#define LIMIT_CHUNK_BYTES (64 << 20)	 /* one decompressed chunk */
#define LIMIT_EVENT_BYTES (64 << 20)	 /* one event without its blobs, and its text */
#define LIMIT_PROBLEMS 100		 /* problems reported one by one */
#define LIMIT_COLUMNS 16		 /* before the text of a row in the browser */
#define LIMIT_REGEX_STEPS 10000000	 /* PCRE2's match limit, for one event */

/* Of a file that has become longer, what is compared to tell that it was only appended to. */
#define LIMIT_GROWTH_SAMPLE_BYTES (256 << 10)
#define LIMIT_FOLLOWED_FOLDERS 65536 /* watched below one trace */
#define LIMIT_FOLLOW_WAIT_MILLISECONDS                                                             \
	500 /* for an earlier event, before `dump` prints a later                                  \
	     */

/* Pipes and archives */
#define LIMIT_UNPACKED_MIB 65536 /* what one yields, unless TRACENAV_UNPACK_MIB says otherwise */
#define LIMIT_ARCHIVE_ENTRIES 1048576 /* files, folders and links of one archive */
#define LIMIT_ARCHIVE_DEPTH 64	      /* levels of a path in it; a deeper entry is left out */
#define LIMIT_ARCHIVE_LINKS 4096      /* links that come before their file; more are left out */
#define LIMIT_ARCHIVE_PROBES 4096     /* files and folders looked at to find its trace */
#define LIMIT_ARCHIVE_NESTING 3	      /* archives inside each other */

/* Graphics state, and comparing calls */
#define LIMIT_STATE_BYTES (48 << 20) /* the objects that are alive at once; more is refused */
#define LIMIT_STATE_HANDLES 65536    /* objects or slots that one call names; more are left out */
#define LIMIT_LIFE_CALLS 1048576     /* calls listed for one object, around the cursor */
#define LIMIT_DIFF_HANDLES 262144    /* objects paired between runs; past it none is compared */
#define LIMIT_DIFF_ROWS 524288	     /* rows of a comparison of calls in the browser */

/* Explaining a call */
#define LIMIT_WHY_PATHS 200000	  /* call paths compared; further ones count as their callers */
#define LIMIT_WHY_LOCKS 256	  /* locking calls looked at, the longest first */
#define LIMIT_WHY_SEGMENTS 262144 /* segments of a path marked on the timeline */

/* Tables and spans */
#define LIMIT_TABLE_KEYS 16	/* keys of --by, or of a span */
#define LIMIT_KEY_BYTES 4096	/* a longer key is cut, and told apart by a hash of the whole */
#define LIMIT_OPEN_SPANS 131072 /* spans open at once; the oldest are then left out */
#define LIMIT_OPEN_SPAN_BYTES (32 << 20) /* their keys and first events together, likewise */
#define LIMIT_TRACKS 16	      /* plots and lanes of spans that are added to the timeline */
#define LIMIT_PLOT_LINES 64   /* keys of one plot; those met later are left out */
#define LIMIT_STACKED_SPANS 6 /* rows of a lane; with more spans at once it shows their number */

/* C++ and Rust names */
#define LIMIT_MANGLED_BYTES 16384 /* a longer symbol stays mangled; a longer result is cut */
#define LIMIT_MANGLED_PARTS 512	  /* scopes and qualifiers of a shortened name */
#define LIMIT_MANGLED_RETRIES 8	  /* template template parameters after a conversion operator */

/* Kernel events: trace.dat, and uftrace's kernel data */
#define LIMIT_RING_PAGE_BYTES (16 << 20) /* one page of a ring buffer */
#define LIMIT_KERNEL_SYMBOLS 4194304	 /* kallsyms, and printk formats; the rest name nothing */
#define LIMIT_KERNEL_FIELDS 1024	 /* fields of one event; the rest are not shown */
#define LIMIT_PRINT_WIDTH 4096		 /* a conversion's width or precision */
/* Past one of these an event shows its fields by name. */
#define LIMIT_PRINT_FORMAT_BYTES (1 << 20) /* one print format */
#define LIMIT_PRINT_NODES 4096		   /* its operations, once constants are worked out */
#define LIMIT_PRINT_IDENTIFIERS 256	   /* its identifiers that are looked up in kallsyms */
#define LIMIT_PRINT_TEXT_BYTES (256 << 10) /* what it prints for one event */

/* apitrace */
#define LIMIT_APITRACE_HEADER_BYTES (1 << 20) /* the properties together */
#define LIMIT_APITRACE_LABELS                                                                      \
	65536 /* distinct group labels; further groups take the call's name                        \
	       */
#define LIMIT_APITRACE_LABEL_BYTES 256 /* a longer label is cut, as its group's name */
/* Past one of these, decoding stops. */
#define LIMIT_APITRACE_OPEN_CALLS 8192	  /* calls entered and not yet left */
#define LIMIT_APITRACE_MEMBERS 1024	  /* arguments, struct members, flags or backtrace frames */
#define LIMIT_APITRACE_ENUMERATORS 262144 /* names in one enum */
#define LIMIT_APITRACE_NAME_BYTES 1024	  /* a name in a signature */
#define LIMIT_APITRACE_FRAME_BYTES 65536  /* a backtrace frame's module, function or file */
#define LIMIT_APITRACE_SIGNATURE_BYTES (48 << 20) /* the memory of all signatures */

/* uftrace */
#define LIMIT_UFTRACE_LINE_BYTES (4 << 20) /* one line of a text file */
#define LIMIT_UFTRACE_PAYLOAD_BYTES 2048   /* the arguments of one record; the recorder's is 1024 */
#define LIMIT_UFTRACE_INFO_LINES 4096	   /* lines of the info file */
#define LIMIT_UFTRACE_ARGUMENTS 256	   /* of one function */
#define LIMIT_UFTRACE_SPECS 16384	   /* -A and -R patterns */
#define LIMIT_UFTRACE_PATTERN_STEPS 100000 /* to match one of them with one name */
#define LIMIT_UFTRACE_PATTERN_KIB 1024	   /* and the memory for that */
#define LIMIT_UFTRACE_ADDRESSES 1048576	   /* further addresses are looked up every time */
#define LIMIT_UFTRACE_UNNAMED 131072	   /* further addresses with no symbol share one name */

/* trace.dat */
#define LIMIT_TRACEDAT_OPTIONS 1048576		/* options, and sections */
#define LIMIT_TRACEDAT_STREAMS 65536		/* CPUs of all instances together */
#define LIMIT_TRACEDAT_CHUNKS_BYTES (512 << 20) /* one chunk or page of every stream, together */

/* perf.data, and samples */
#define LIMIT_PERF_EVENTS 16384		  /* events that were recorded together */
#define LIMIT_PERF_IDS 1048576		  /* their ids: one for each event and CPU or thread */
#define LIMIT_PERF_BINARIES 65536	  /* files that were mapped; further ones give no symbols */
#define LIMIT_PERF_MAPPINGS 524288	  /* mappings of the processes that are alive, likewise */
#define LIMIT_SAMPLE_WEIGHT 1000000000000 /* a heavier sample weighs this much in a profile */

/* ftrace text */
#define LIMIT_FTRACE_EVENT_BYTES (1 << 20)	/* the lines of one event; the rest is left out */
#define LIMIT_FTRACE_TASK_BYTES 128		/* a line's tid starts within these */
#define LIMIT_FTRACE_PREAMBLE_BYTES (64 << 20)	/* of a page, before the first event */
#define LIMIT_FTRACE_LOOK_AHEAD_BYTES (4 << 20) /* searched for each CPU's first banner */
#define LIMIT_FTRACE_UNPACKING_RATIO 1000	/* of packed text; past it, unpacking stops */
#define LIMIT_FTRACE_FREELY_UNPACKED_BYTES (64 << 20) /* whatever the ratio */

/* CTF */
#define LIMIT_CTF_FOLDERS 65536		    /* folders searched for traces */
#define LIMIT_CTF_FOLDER_DEPTH 32	    /* levels searched below the given folder */
#define LIMIT_CTF_CLASSES 1048576	    /* event classes in all */
#define LIMIT_CTF_FRAGMENT_BYTES (16 << 20) /* one JSON object of CTF 2 metadata */
#define LIMIT_CTF_FIELDS 400000		    /* fields of all the classes that are used */
#define LIMIT_CTF_TRACE_FIELDS 1024	    /* and this many more for each trace, as of a process */
#define LIMIT_CTF_CLASS_FIELDS 32768	    /* fields of one class */
#define LIMIT_CTF_REFERENCES 512	    /* fields of one class that give a length or a tag */
#define LIMIT_CTF_EMPTY_FIELDS 65536	    /* fields and elements of no size in one event */
#define LIMIT_CTF_LOOK_AHEAD 262144	    /* events searched for a CPU's first switch */
#define LIMIT_CTF_RESYNC_BYTES (256 << 10)  /* searched for events where there are no packets */
#define LIMIT_CTF_MAPPINGS 131072	    /* loaded files and callbacks remembered for names */

/* Chrome JSON */
#define LIMIT_CHROME_EVENT_BYTES (16 << 20) /* one event's JSON; a larger one is left out */
#define LIMIT_CHROME_OPEN_BYTES (16 << 20)  /* slices open at once; further ones are instants */
#define LIMIT_CHROME_OPEN_SPANS 262144	    /* past it, those that are open are forgotten */
#define LIMIT_CHROME_LANES 1024		    /* of one thread, for slices that overlap */
#define LIMIT_CHROME_NANOSECONDS 4000000000000000000 /* from the time 0, either way */
