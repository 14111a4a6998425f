#include "ui/term/terminal.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/text.h"
#include "ui/term/mouse.h"

#define ESCAPE_MILLISECONDS 25
#define SECONDS_TO_END 2

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static const int crash_signals[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL };

static struct {
	SCREEN *screen;
	FILE *keyboard;
	int wake_pipe[2];
	sigset_t waiting_mask;
	struct termios modes;
	char farewell[256]; /* what undoes the screen's set-up */
	size_t farewell_length;
	uint32_t held_key; /* read ahead; or 0 */
	bool use_mouse;
	atomic_int ending_signal;
	atomic_bool child_has_terminal;
} terminal;

/* Safe in a signal handler and on any thread, which curses is not. */
static void restore_without_curses(void)
{
	if (write(STDOUT_FILENO, terminal.farewell, terminal.farewell_length) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
}

static void end_by_signal(int number)
{
	restore_without_curses();
	signal(number, SIG_DFL);
	raise(number);
}

static void on_timeout(int number)
{
	(void)number;
	end_by_signal(terminal.ending_signal);
}

void terminal_wake(void *unused)
{
	const int saved = errno;

	(void)unused;
	if (write(terminal.wake_pipe[1], "", 1) < 0)
		errno = saved; /* a full pipe wakes just as well */
}

static void on_ending_signal(int number)
{
	if (terminal.child_has_terminal && (number == SIGINT || number == SIGQUIT))
		return;
	terminal.ending_signal = number;
	terminal_wake(NULL);
	alarm(SECONDS_TO_END); /* in case the main thread is stuck on a dead file server */
}

static void handle(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler }, old;

	sigaction(number, NULL, &old);
	if (old.sa_handler == SIG_DFL)
		sigaction(number, &action, NULL);
}

static void handle_signals(void)
{
	sigset_t resize;

	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		handle(ending_signals[i], on_ending_signal);
	for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
		handle(crash_signals[i], end_by_signal);
	handle(SIGALRM, on_timeout);
	/* A resize is let in only during the wait, so that none can slip by just before it. */
	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	pthread_sigmask(SIG_BLOCK, &resize, &terminal.waiting_mask);
}

static const char *capability(const char *name)
{
	const char *value = tigetstr(name);

	return (intptr_t)value == -1 || !value ? "" : value;
}

static void prepare_farewell(void)
{
	snprintf(terminal.farewell, sizeof(terminal.farewell), "%s%s%s%s%s",
		 terminal.use_mouse && *capability("kmous") ? "\033[?1006;1000l" : "",
		 strchr(capability("sgr0"), '$') ? "" : capability("sgr0"), capability("cnorm"),
		 capability("rmkx"), capability("rmcup"));
	terminal.farewell_length = strlen(terminal.farewell);
}

/* Terminals send these whatever TERM claims, most of all through tmux and SSH. */
static void define_common_keys(void)
{
	static const struct {
		const char *sequence;
		int code;
	} keys[] = {
		{ "\033[A", KEY_UP },	 { "\033[B", KEY_DOWN },   { "\033[C", KEY_RIGHT },
		{ "\033[D", KEY_LEFT },	 { "\033[H", KEY_HOME },   { "\033OH", KEY_HOME },
		{ "\033[1~", KEY_HOME }, { "\033[F", KEY_END },	   { "\033OF", KEY_END },
		{ "\033[4~", KEY_END },	 { "\033[5~", KEY_PPAGE }, { "\033[6~", KEY_NPAGE },
		{ "\033[3~", KEY_DC },	 { "\033[Z", KEY_BTAB },
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (!key_defined(keys[i].sequence))
			define_key(keys[i].sequence, keys[i].code);
	}
}

/* A newterm() that fails leaks, so each description is looked up first. */
static SCREEN *open_screen(void)
{
	static const char *const names[] = { NULL /* $TERM */, "xterm", "vt100" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		int failure;

		if (setupterm(names[i], STDOUT_FILENO, &failure) == OK) {
			del_curterm(cur_term);
			return newterm(names[i], stdout, terminal.keyboard);
		}
	}
	return NULL;
}

struct error *terminal_open(bool use_mouse)
{
	terminal.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	terminal.use_mouse = use_mouse;
	if (!terminal.keyboard || pipe2(terminal.wake_pipe, O_CLOEXEC | O_NONBLOCK))
		return error_from_errno("/dev/tty");
	tcgetattr(STDOUT_FILENO, &terminal.modes);
	handle_signals();
	terminal.screen = open_screen();
	if (!terminal.screen || !*capability("cup")) {
		if (terminal.screen)
			endwin();
		return error_new("%s", _("this terminal cannot show the browser; set TERM, or use "
					 "'tracenav dump'"));
	}
	prepare_farewell();
	fatal_set_hook(restore_without_curses);
	cbreak();
	noecho();
	nonl();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	idlok(stdscr, TRUE); /* a scroll is then a few bytes */
	typeahead(-1);
	set_escdelay(ESCAPE_MILLISECONDS);
	define_common_keys();
	if (use_mouse)
		mouse_start();
	bind_textdomain_codeset(PACKAGE,
				"UTF-8"); /* everything drawn is UTF-8 until it reaches curses */
	return NULL;
}

void terminal_close(void)
{
	const int number = terminal.ending_signal;

	endwin();
	delscreen(terminal.screen);
	terminal.farewell_length = 0;
	fatal_set_hook(NULL);
	if (number) {
		signal(number, SIG_DFL);
		raise(number);
	}
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		signal(ending_signals[i], SIG_DFL);
}

static bool read_key(uint32_t *key)
{
	wint_t code = terminal.held_key;
	const int kind = code ? OK : get_wch(&code);

	terminal.held_key = 0;
	*key = kind == KEY_CODE_YES ? SPECIAL_KEY(code) : code;
	return kind != ERR;
}

/*
 * After an Esc, drops the rest of a sequence that curses does not know, such as that of Ctrl-Right
 * on many terminals: its bytes would act as keys. Returns false if the Esc stands alone.
 */
static bool skip_unknown_sequence(void)
{
	uint32_t first, key;

	if (!read_key(&first))
		return false;
	if ((first != '[' && first != 'O') || !read_key(&key)) {
		terminal.held_key = first;
		return false;
	}
	while (key >= ' ' && key < '@' && read_key(&key))
		continue;
	return true;
}

/*
 * A frame that was drawn after the window changed, but before the signal was taken, may have left
 * the old height as the region that scrolls. Curses would never set it right.
 */
static void reset_scroll_region(void)
{
	if (*capability("csr")) {
		putp(tiparm(capability("csr"), 0, LINES - 1));
		fflush(stdout);
	}
	clearok(curscr, TRUE);
}

bool terminal_read(struct terminal_input *input)
{
	for (;;) {
		*input = (struct terminal_input){ 0 };
		if (!read_key(&input->key))
			return false;
		if (input->key == ESCAPE_KEY && skip_unknown_sequence())
			continue;
		input->typed = input->key;
		if (input->key == SPECIAL_KEY(KEY_RESIZE)) {
			input->kind = INPUT_RESIZE;
			reset_scroll_region();
		}
		if (input->key == '\n' || input->key == SPECIAL_KEY(KEY_ENTER))
			input->key = '\r';
		else if (input->key == 0x7f || input->key == '\b')
			input->key = SPECIAL_KEY(KEY_BACKSPACE);
		if (!mouse_starts_report(input->key) || mouse_read_report(input))
			return true;
	}
}

void terminal_wait(int32_t milliseconds)
{
	struct pollfd sources[] = { { .fd = fileno(terminal.keyboard), .events = POLLIN },
				    { .fd = terminal.wake_pipe[0], .events = POLLIN } };
	const struct timespec limit = { milliseconds / 1000, milliseconds % 1000 * 1000000L };
	char drained[64];

	ppoll(sources, COUNT_OF(sources), milliseconds < 0 ? NULL : &limit, &terminal.waiting_mask);
	if (sources[0].revents & (POLLHUP | POLLERR | POLLNVAL) && !terminal.ending_signal)
		terminal.ending_signal = SIGHUP;
	while (read(terminal.wake_pipe[0], drained, sizeof(drained)) > 0)
		continue;
}

bool terminal_must_quit(void)
{
	return terminal.ending_signal;
}

struct error *terminal_run(char *const arguments[])
{
	posix_spawnattr_t attributes;
	posix_spawn_file_actions_t actions;
	sigset_t ignored;
	pid_t child;

	sigemptyset(&ignored);
	sigaddset(&ignored, SIGPIPE);
	sigaddset(&ignored, SIGXFSZ);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &ignored);
	posix_spawnattr_setsigmask(&attributes, &terminal.waiting_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	if (terminal.keyboard != stdin)
		posix_spawn_file_actions_adddup2(&actions, fileno(terminal.keyboard), STDIN_FILENO);
	endwin();
	terminal.child_has_terminal = true;

	const int failure =
		posix_spawnp(&child, arguments[0], &actions, &attributes, arguments, environ);

	while (!failure && waitpid(child, NULL, 0) < 0 && errno == EINTR && !terminal.ending_signal)
		continue;
	terminal.child_has_terminal = false;
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	refresh();
	errno = failure;
	return failure ? error_from_errno(arguments[0]) : NULL;
}
