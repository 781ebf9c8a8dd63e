#ifndef CHUNKER_PARSE_H
#define CHUNKER_PARSE_H

#include <setjmp.h>

#include "runtime.h"

// A named node. Go's record type mirrors it.
typedef struct {
  uint32_t start, end, first_line, last_line;
  uint32_t after; // index of the first node that is not a descendant
  uint16_t symbol, field;
} chunker_node;

// Set in the field of a small function's body.
enum { CHUNKER_SMALL_BODY = 1 << 15 };

// Text that was taken out at an offset, and the sums of all taken out up to there.
// Go's shift type mirrors it.
typedef struct {
  uint32_t at, bytes, lines;
} chunker_shift;

enum chunker_status {
  CHUNKER_OK,
  CHUNKER_TIMED_OUT,
  CHUNKER_TOO_MUCH_WORK,
  CHUNKER_TOO_MUCH_MEMORY,
  CHUNKER_TOO_DEEP,
  CHUNKER_UNKNOWN_ABI,
};

enum { CHUNKER_SIZE_CLASSES = 96 };

typedef struct chunker_block {
  struct chunker_block *previous;
} chunker_block;

// All that tree-sitter allocates for one file.
typedef struct {
  chunker_block *blocks;
  char *next, *end;
  size_t reserved;
  void *free_lists[CHUNKER_SIZE_CLASSES];
} chunker_arena;

typedef struct {
  chunker_arena arena;
  int64_t work; // what the parse may still spend
  jmp_buf give_up;
  int status;

  const char *text;
  uint32_t size;
  const chunker_shift *shifts;
  uint32_t shift_count;
  bool has_error;
  TSLanguage language; // a copy, with guards around the scanner
  const TSScanner *scanner;
  void *scanner_state;
  void (*advance)(TSLexer *, bool);

  const uint32_t *hints;      // for each line, how many above it may define something; or NULL
  uint32_t hint_count;
  const uint8_t *is_function; // by symbol
  uint32_t symbol_count, small_function;
  uint16_t body_field;
  bool whole; // no node is left out
  chunker_node *nodes;
  uint32_t node_count, node_capacity;
} chunker_parser;

// The parser that is running on this thread, if any.
extern __thread chunker_parser *chunker_running;

void chunker_give_up(chunker_parser *, int status) __attribute__((noreturn));

static inline void chunker_spend(chunker_parser *p, int64_t work) {
  if ((p->work -= work) < 0) chunker_give_up(p, CHUNKER_TOO_MUCH_WORK);
}

void chunker_install_allocator(void);
bool chunker_allocator_installed(void);
void chunker_arena_clear(chunker_arena *);

// Zeroes the two bytes of state that the Lua scanner keeps in globals.
void chunker_reset_lua(const TSLanguage *);

chunker_parser *chunker_parser_new(void);
void chunker_parser_delete(chunker_parser *);
int chunker_parse(chunker_parser *, const TSLanguage *, const char *text, uint32_t size,
                  const chunker_shift *shifts, uint32_t shift_count, const uint32_t *hints, uint32_t hint_count,
                  const uint8_t *is_function, uint16_t body_field, uint32_t small_function, bool whole,
                  uint64_t timeout_micros);

#endif
