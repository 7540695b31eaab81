#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* ---- Version 1 of the plugin ABI. querent-core's `abi` module has the contracts. ---- */

enum { VALIDATE = 2, JUDGE = 4, SOLVE = 5 };
enum { DONE, REJECTED, UNFINISHED, SURPLUS, CRASHED, BAD_INPUT, FAILED };

struct bytes {
    const char *start;
    size_t len;
};

#define LITERAL(text) ((struct bytes){text, sizeof(text) - 1})

struct request {
    uint32_t size, operation;
    uint64_t flags, query_limit;
    struct bytes input, oracle, strategy, generator;
};

struct outcome {
    uint32_t size, status;
    uint64_t queries, query_limit;
    double score;
    struct bytes message;
};

struct host {
    uint32_t size;
    void *context;
    uint32_t *baton;
    uint64_t (*draw)(void *, uint64_t max);
    bool (*param)(void *, struct bytes name, int64_t *value);
    ssize_t (*read)(void *, char *buffer, size_t capacity);
    void (*write)(void *, struct bytes);
    void (*close)(void *);
    void (*emit)(void *, uint32_t topic, struct bytes);
    void (*finish)(void *, const struct outcome *);
};

struct table {
    uint32_t version, size;
    void (*call)(const struct request *, const struct host *);
};

/* Our own failure. A judge takes any exit status but 42 and 43 as its own error. */
static void fail(const char *action) {
    fprintf(stderr, "cannot %s: %s\n", action, strerror(errno));
    _exit(1);
}

struct buffer {
    char *start;
    size_t len, capacity;
};

/* Keeps a NUL after the contents. */
static void append(struct buffer *buffer, struct bytes more) {
    if (buffer->len + more.len >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->len + more.len) + 64;
        if (!(buffer->start = realloc(buffer->start, buffer->capacity))) fail("allocate memory");
    }
    memcpy(buffer->start + buffer->len, more.start, more.len);
    buffer->start[buffer->len += more.len] = 0;
}
