/* ---- What the library sees of this program. ---- */

/* The other side. `output` is -1 once either of us has closed it. */
static int input, output;
/* Output waits here until the next read, so that a write never blocks one. */
static struct buffer queue;
static size_t sent;
static bool closing;

static struct outcome outcome = {.status = FAILED};
static struct buffer message, canonical_input, next_input;
/* A test's group may have rules of its own. */
static const char *oracle = ORACLE;
static uint64_t query_limit = QUERY_LIMIT, request_flags = REQUEST_FLAGS;

/* Keeps what the library may print out of the dialogue. */
static void take_stdout(void) {
    signal(SIGPIPE, SIG_IGN);
    if ((output = dup(1)) < 0 || dup2(2, 1) < 0) fail("take over stdout");
}

/* Sends what fits, and says whether some of the queue is left. */
static bool send_queue(void) {
    while (output >= 0 && sent < queue.len) {
        ssize_t count = write(output, queue.start + sent, queue.len - sent);
        if (count >= 0) sent += count;
        else if (errno == EAGAIN) return true;
        /* What the other side wrote before it stopped reading must still be judged. */
        else if (errno == EPIPE) output = -1;
        else if (errno != EINTR) fail("write");
    }
    sent = queue.len = 0;
    if (closing && output >= 0) close(output), output = -1;
    return false;
}

static ssize_t host_read(void *context __attribute__((unused)), char *buffer, size_t capacity) {
    for (bool would_block = false;;) {
        bool queued = send_queue();
        if (queued || would_block) {
            struct pollfd ends[] = {{input, POLLIN, 0}, {queued ? output : -1, POLLOUT, 0}};
            if (poll(ends, 2, -1) < 0 && errno != EINTR) fail("poll");
            if (!ends[0].revents) continue;
        }
        ssize_t count = read(input, buffer, capacity);
        if (count >= 0) return count;
        would_block = errno == EAGAIN;
        if (!would_block && errno != EINTR) fail("read");
    }
}

static void host_write(void *context __attribute__((unused)), struct bytes bytes) {
    if (output >= 0) append(&queue, bytes);
}

static void host_close(void *context __attribute__((unused))) { closing = true; }

/* Pcg64Mcg, from the state that a strategy starts with in the runner. */
static uint64_t host_draw(void *context __attribute__((unused)), uint64_t max) {
    static unsigned __int128 state = (unsigned __int128)RANDOM_HIGH << 64 | RANDOM_LOW;
    state *= (unsigned __int128)0x2360ED051FC65DA4u << 64 | 0x4385DF649FCCF645u;
    uint64_t folded = (uint64_t)(state >> 64) ^ (uint64_t)state, turn = state >> 122;
    uint64_t random = folded >> turn | folded << (-turn & 63);
    return random * ((unsigned __int128)max + 1) >> 64;
}

static bool host_param(void *context, struct bytes name, int64_t *value) {
    (void)context, (void)name, (void)value;
    return false;
}

static void host_emit(void *context __attribute__((unused)), uint32_t topic, struct bytes bytes) {
    if (topic == 0) append(&canonical_input, bytes);
    if (topic == 6) append(&next_input, bytes);
}

static void host_finish(void *context __attribute__((unused)), const struct outcome *result) {
    outcome = *result;
    append(&message, result->message);
}

/* Sets `outcome` and `message`. */
static void call(uint32_t operation, struct bytes text) {
    static uint32_t baton;
    struct request request = {
        sizeof request, operation, request_flags, query_limit,
        text, {oracle, strlen(oracle)}, LITERAL(STRATEGY), LITERAL(""),
    };
    struct host host = {
        sizeof host, NULL,       &baton,     host_draw, host_param,
        host_read,   host_write, host_close, host_emit, host_finish,
    };
    append(&message, LITERAL(""));
    load()->call(&request, &host);
}

/* The bytes end with a NUL, which is not counted. */
__attribute__((unused)) static struct bytes read_all(int file, const char *action) {
    struct buffer all = {0};
    static char block[1 << 16];
    ssize_t count;
    do {
        if (file < 0 || (count = read(file, block, sizeof block)) < 0) fail(action);
        append(&all, (struct bytes){block, count});
    } while (count > 0);
    return (struct bytes){all.start, all.len};
}
