/* ---- Loading the library, which is at the end of this file. ----
 *
 * The judge's own linker supplies all that the library imports, so it runs with whatever C library
 * the judge has, linked statically or not, and opens no file. */

#if !defined(__x86_64__) || !defined(__linux__)
#error "this program holds machine code for Linux on x86-64"
#endif

struct segment {
    size_t offset, size;
    bool executable;
    const char *base64;
};

/* A word of the library to which an address is added. */
struct import {
    size_t offset;
    const void *address;
};

/* Offsets are from the library's start. Each list ends with an entry of zeros. */
struct library {
    size_t size, table, frames, locals, locals_filled;
    const struct segment *segments;
    const struct import *imports;
    const uint32_t *pointers, *initialisers;
};

static const struct library LIBRARY;
static char *library_start;

/* Stands in for __tls_get_addr: the library's thread-local variables live in one of ours. */
__attribute__((unused)) static void *thread_local_address(const size_t module_and_offset[2]) {
    static __thread char locals[LOCALS_SIZE] __attribute__((aligned(LOCALS_ALIGN)));
    static __thread bool filled;
    if (!filled) memcpy(locals, library_start + LIBRARY.locals, LIBRARY.locals_filled);
    filled = true;
    return locals + module_and_offset[1];
}

/* Rust uses pthread keys only to run destructors when a thread ends, which a program this short can
 * do without. Before glibc 2.34 they need -pthread, which judges do not give to C. */
__attribute__((unused)) static int create_key(unsigned *key) {
    *key = 1;
    return 0;
}

__attribute__((unused)) static int do_nothing(void) { return 0; }

static void decode_base64(const char *text, size_t size, char *to) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t value[256] = {0};
    for (int digit = 0; digit < 64; digit++) value[(uint8_t)DIGITS[digit]] = digit;
    for (const uint8_t *at = (const uint8_t *)text; size > 0; at += 4, size -= 3) {
        uint32_t bits = value[at[0]] << 18 | value[at[1]] << 12 | value[at[2]] << 6 | value[at[3]];
        *to++ = bits >> 16;
        if (size == 1) break;
        *to++ = bits >> 8;
        if (size == 2) break;
        *to++ = bits;
    }
}

static void add_address(size_t offset, const void *address) {
    uintptr_t word;
    memcpy(&word, library_start + offset, sizeof word);
    word += (uintptr_t)address;
    memcpy(library_start + offset, &word, sizeof word);
}

/* libgcc's. With it, the library can catch its own panics and report them. */
extern void __register_frame(void *);

static const struct table *load(void) {
    const size_t page = 4096;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    library_start = mmap(NULL, LIBRARY.size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (library_start == MAP_FAILED) fail("map the library");
    for (const struct segment *segment = LIBRARY.segments; segment->base64; segment++)
        decode_base64(segment->base64, segment->size, library_start + segment->offset);
    for (const uint32_t *offset = LIBRARY.pointers; *offset; offset++)
        add_address(*offset, library_start);
    for (const struct import *import = LIBRARY.imports; import->offset; import++)
        add_address(import->offset, import->address);
    for (const struct segment *segment = LIBRARY.segments; segment->base64; segment++) {
        size_t skip = segment->offset % page;
        char *first = library_start + segment->offset - skip;
        if (segment->executable && mprotect(first, skip + segment->size, PROT_READ | PROT_EXEC))
            fail("make the library executable");
    }
    if (LIBRARY.frames) __register_frame(library_start + LIBRARY.frames);
    static char *no_arguments[1];
    for (const uint32_t *offset = LIBRARY.initialisers; *offset; offset++)
        (*(void (**)(int, char **, char **))(library_start + *offset))(0, no_arguments, environ);
    return (const struct table *)(library_start + LIBRARY.table);
}
