// While one of our parsers runs on a thread, tree-sitter allocates from that
// parser's arena, which is then dropped whole: no tree is freed node by node,
// and a parse can be abandoned at any point. Every other caller of tree-sitter
// in the process is passed on to the allocator that was there before.

#include <stdlib.h>
#include <string.h>

#include "parse.h"

enum {
  BLOCK = 8 << 20,
  LIMIT = 256 << 20,
  LIMIT_PER_BYTE = 64, // for a large text; real code needs about 30
  SMALL = 512, // sizes are multiples of 8 up to here, then powers of 2
};

__thread chunker_parser *chunker_running;

static void *(*outer_malloc)(size_t);
static void *(*outer_calloc)(size_t, size_t);
static void *(*outer_realloc)(void *, size_t);
static void (*outer_free)(void *);

// Each allocation follows 8 bytes that hold its capacity.
static inline uint64_t *capacity_of(void *memory) { return (uint64_t *)memory - 1; }

static inline unsigned class_of(uint64_t capacity) {
  return capacity <= SMALL ? capacity / 8 : SMALL / 8 + __builtin_ctzll(capacity / SMALL);
}

static void add_block(chunker_parser *p, size_t need) {
  chunker_arena *a = &p->arena;
  size_t size = need + 8 > BLOCK ? need + 8 : BLOCK;
  size_t limit = p->size > LIMIT / LIMIT_PER_BYTE ? (size_t)p->size * LIMIT_PER_BYTE : LIMIT;
  chunker_block *block = a->reserved + size > limit ? NULL : malloc(size);
  if (!block) chunker_give_up(p, CHUNKER_TOO_MUCH_MEMORY);
  block->previous = a->blocks;
  a->blocks = block;
  a->reserved += size;
  a->next = (char *)block + 8;
  a->end = (char *)block + size;
}

static inline void *allocate(chunker_parser *p, size_t size) {
  chunker_arena *a = &p->arena;
  uint64_t capacity = size ? (size + 7) & ~(size_t)7 : 8;
  if (size > SMALL) {
    if (size > LIMIT) chunker_give_up(p, CHUNKER_TOO_MUCH_MEMORY);
    capacity = 1ull << (64 - __builtin_clzll(size - 1));
  }
  chunker_spend(p, 1 + size / 128);
  void **list = &a->free_lists[class_of(capacity)];
  void *memory = *list;
  if (memory) {
    *list = *(void **)memory;
    return memory;
  }
  if ((size_t)(a->end - a->next) < capacity + 8) add_block(p, capacity + 8);
  memory = a->next + 8;
  a->next += capacity + 8;
  *capacity_of(memory) = capacity;
  return memory;
}

static inline void recycle(chunker_parser *p, void *memory) {
  void **list = &p->arena.free_lists[class_of(*capacity_of(memory))];
  *(void **)memory = *list;
  *list = memory;
}

static void *hooked_malloc(size_t size) {
  chunker_parser *p = chunker_running;
  return p ? allocate(p, size) : outer_malloc(size);
}

static void *hooked_calloc(size_t count, size_t size) {
  chunker_parser *p = chunker_running;
  return p ? memset(allocate(p, count * size), 0, count * size) : outer_calloc(count, size);
}

static void *hooked_realloc(void *old, size_t size) {
  chunker_parser *p = chunker_running;
  if (!p) return outer_realloc(old, size);
  if (!old) return allocate(p, size);
  if (size <= *capacity_of(old)) return old;
  void *memory = memcpy(allocate(p, size), old, *capacity_of(old));
  recycle(p, old);
  return memory;
}

static void hooked_free(void *memory) {
  chunker_parser *p = chunker_running;
  if (!p) {
    outer_free(memory);
  } else if (memory) {
    recycle(p, memory);
  }
}

void chunker_install_allocator(void) {
  outer_malloc = ts_current_malloc;
  outer_calloc = ts_current_calloc;
  outer_realloc = ts_current_realloc;
  outer_free = ts_current_free;
  ts_set_allocator(hooked_malloc, hooked_calloc, hooked_realloc, hooked_free);
}

bool chunker_allocator_installed(void) { return ts_current_free == hooked_free; }

// Keeps the first block for the next file.
void chunker_arena_clear(chunker_arena *a) {
  chunker_block *block = a->blocks;
  while (block && block->previous) {
    chunker_block *previous = block->previous;
    free(block);
    block = previous;
  }
  memset(a, 0, sizeof *a);
  if (block) {
    a->blocks = block;
    a->reserved = BLOCK;
    a->next = (char *)block + 8;
    a->end = (char *)block + BLOCK;
  }
}
