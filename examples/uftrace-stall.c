/*
 * The program of the sample recording uftrace-stall/: a toy key-value server whose flusher holds
 * the store's lock through a slow write, so that every worker stalls in pthread_mutex_lock.
 *
 *   gcc -pg -g -O0 -fno-builtin -pthread uftrace-stall.c -o kvserver
 *   uftrace record -d uftrace-stall --srcline -a ./kvserver
 *
 * The .sym and .dbg files of the libraries were then removed: no record refers to them.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the C library's own switch */
#endif
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BUCKETS 512
#define KEY_BYTES 16
#define SAVED_ENTRIES 240
#define COLD_ENTRY 173
#define WORKERS 3
#define REQUESTS 40

enum method {
	GET,
	PUT
};
enum status {
	OK,
	NOT_FOUND
};

struct entry {
	char key[KEY_BYTES];
	int value;
};

static struct entry store[BUCKETS];
static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;

/* Stands for computing. It is left out of the recording. */
static __attribute__((no_instrument_function)) void work(int rounds)
{
	for (volatile int i = 0; i < rounds * 1000; i++)
		continue;
}

static unsigned short hash_key(const char *key)
{
	unsigned short hash = 5381;

	while (*key)
		hash = (unsigned short)(hash * 33 + *key++);
	return hash;
}

static struct entry *find_entry(const char *key)
{
	work(8);
	return &store[hash_key(key) % BUCKETS];
}

static void fetch_from_disk(int block)
{
	usleep(9000 + block);
}

static int load_entry(int number)
{
	if (number == COLD_ENTRY)
		fetch_from_disk(number / 8);
	work(40 + number % 7 * 4);
	return 64 + number % 5 * 16;
}

static int load_snapshot(const char *path)
{
	int bytes = 0;

	for (int number = 0; *path && number < SAVED_ENTRIES; number++)
		bytes += load_entry(number);
	return bytes;
}

static enum status db_get(const char *key)
{
	pthread_mutex_lock(&store_lock);

	const enum status status = strcmp(find_entry(key)->key, key) ? NOT_FOUND : OK;

	pthread_mutex_unlock(&store_lock);
	return status;
}

static enum status db_put(const char *key, int value)
{
	pthread_mutex_lock(&store_lock);

	struct entry *entry = find_entry(key);

	strncpy(entry->key, key, KEY_BYTES - 1);
	entry->value = value;
	pthread_mutex_unlock(&store_lock);
	return OK;
}

static int send_reply(int client, enum status status)
{
	work(120 + client % 3 * 40);
	return status == OK ? 48 : 12;
}

static enum status handle_request(int client, enum method method, const char *key)
{
	work(250);

	const enum status status = method == PUT ? db_put(key, client * 64) : db_get(key);

	send_reply(client, status);
	return status;
}

static int accept_client(int number)
{
	usleep(900 + number * 37 % 700);
	return 4 + number % 9;
}

static void *worker_main(void *name)
{
	const int worker = ((const char *)name)[strlen(name) - 1] - '0';
	char key[KEY_BYTES];

	pthread_setname_np(pthread_self(), name);
	for (int number = 0; number < REQUESTS; number++) {
		const int client = accept_client(number + worker * 11);

		snprintf(key, sizeof(key), "user:%d", (number * 7 + worker) % 23);
		handle_request(client, number % 3 ? GET : PUT, key);
	}
	return NULL;
}

static int write_segment(int segment, int bytes)
{
	work(3000 + segment * 300);
	return bytes;
}

static void sync_disk(const char *path)
{
	usleep(*path ? 68000 : 0);
}

/* The fault: the lock is held until the disk has answered. */
static int flush_store(const char *path)
{
	int bytes = 0;

	pthread_mutex_lock(&store_lock);
	for (int segment = 0; segment < 4; segment++)
		bytes += write_segment(segment, 4096);
	sync_disk(path);
	pthread_mutex_unlock(&store_lock);
	return bytes;
}

static void *flusher_main(void *name)
{
	pthread_setname_np(pthread_self(), name);
	usleep(35000);
	flush_store("store.db");
	return NULL;
}

static void serve(void)
{
	static char names[WORKERS + 1][KEY_BYTES] = { "worker-1", "worker-2", "worker-3",
						      "flusher" };
	pthread_t threads[WORKERS + 1];

	for (int i = 0; i <= WORKERS; i++)
		pthread_create(&threads[i], NULL, i < WORKERS ? worker_main : flusher_main,
			       names[i]);
	for (int i = 0; i <= WORKERS; i++)
		pthread_join(threads[i], NULL);
}

int main(void)
{
	load_snapshot("store.db");
	serve();
	return 0;
}
