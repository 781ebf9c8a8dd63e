// Parses a file and flattens its tree in one call from Go. The guards count
// work, not time, so the same bytes are always accepted or always refused.

#include <stdlib.h>

#include "parse.h"

enum {
  // A unit of work is about one allocation. Real code needs under 10 a byte.
  WORK_PER_FILE = 200000,
  WORK_PER_BYTE = 40,
  // Text is handed over in pieces, so that reading it again and again costs work.
  PIECE = 1024,
  WORK_PER_PIECE = 128,
  // Scanners store counts and lengths in one byte, and abort when one wraps.
  MAX_SCANNER_STATE = 255,
  MAX_DEPTH = 64,
  MAX_WHOLE_DEPTH = 2000,
  KEPT_NODES = 1 << 16,
};

void chunker_give_up(chunker_parser *p, int status) {
  p->status = status;
  longjmp(p->give_up, 1);
}

static const char *read_piece(void *payload, uint32_t offset, TSPoint position, uint32_t *size) {
  chunker_parser *p = payload;
  if (offset >= p->size) {
    *size = 0;
    return "";
  }
  chunker_spend(p, WORK_PER_PIECE);
  *size = p->size - offset < PIECE ? p->size - offset : PIECE;
  return p->text + offset;
}

// Some scanners loop for ever at the end of the text, where no time-out is checked.
static void guarded_advance(TSLexer *lexer, bool skip) {
  chunker_parser *p = chunker_running;
  if (!lexer->lookahead) chunker_spend(p, 8);
  p->advance(lexer, skip);
}

static bool guarded_scan(void *state, TSLexer *lexer, const bool *valid) {
  chunker_parser *p = chunker_running;
  chunker_spend(p, 1);
  p->advance = lexer->advance;
  lexer->advance = guarded_advance;
  bool found = p->scanner->scan(state, lexer, valid);
  lexer->advance = p->advance;
  return found;
}

static unsigned guarded_serialize(void *state, char *buffer) {
  chunker_parser *p = chunker_running;
  unsigned size = p->scanner->serialize(state, buffer);
  if (size > MAX_SCANNER_STATE) chunker_give_up(p, CHUNKER_TOO_DEEP);
  return size;
}

// We own the scanner's state, which may hold memory from outside the arena.
static void *lend_scanner_state(void) { return chunker_running->scanner_state; }
static void keep_scanner_state(void *state) {}

static const TSLanguage *guard(chunker_parser *p, const TSLanguage *language) {
  if (language->version == 13 && !language->scanner.states) return language;
  if (language->version != 14) chunker_give_up(p, CHUNKER_UNKNOWN_ABI);
  if (!language->scanner.states) return language;
  p->scanner_state = language->scanner.create();
  p->scanner = &language->scanner;
  p->language = *language;
  p->language.scanner.create = lend_scanner_state;
  p->language.scanner.destroy = keep_scanner_state;
  p->language.scanner.scan = guarded_scan;
  p->language.scanner.serialize = guarded_serialize;
  return &p->language;
}

static inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Moves a place in the parsed text to where it is in the whole text.
static void restore(const chunker_parser *p, uint32_t *offset, uint32_t *line) {
  uint32_t low = 0, high = p->shift_count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (p->shifts[middle].at <= *offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == 0) return;
  *offset += p->shifts[low - 1].bytes;
  *line += p->shifts[low - 1].lines;
}

// Appends a node without the white space that some grammars count in.
static uint32_t append(chunker_parser *p, TSNode node, uint16_t field) {
  if (p->node_count == p->node_capacity) {
    uint32_t capacity = p->node_capacity ? 2 * p->node_capacity : 4096;
    chunker_node *nodes = realloc(p->nodes, capacity * sizeof *nodes);
    if (!nodes) chunker_give_up(p, CHUNKER_TOO_MUCH_MEMORY);
    p->nodes = nodes;
    p->node_capacity = capacity;
  }
  chunker_node n = {ts_node_start_byte(node), ts_node_end_byte(node), ts_node_start_point(node).row,
                    ts_node_end_point(node).row, 0, ts_node_symbol(node), field};
  if (n.end > p->size) n.end = p->size;
  if (n.start > n.end) n.start = n.end;
  while (n.start < n.end && is_space(p->text[n.start])) n.first_line += p->text[n.start++] == '\n';
  while (n.start < n.end && is_space(p->text[n.end - 1])) n.last_line -= p->text[--n.end] == '\n';
  restore(p, &n.start, &n.first_line);
  restore(p, &n.end, &n.last_line);
  p->nodes[p->node_count] = n;
  return p->node_count++;
}

static bool has_hint(const chunker_parser *p, chunker_node n) {
  return n.last_line + 1 < p->hint_count && p->hints[n.last_line + 1] > p->hints[n.first_line];
}

// Appends the named descendants of the cursor's node. In the body of a small
// function, it leaves out the insides of nodes that have no line with a hint.
static void flatten(chunker_parser *p, TSTreeCursor *cursor, uint32_t index, int depth, bool in_small_body) {
  chunker_node parent = p->nodes[index];
  bool is_small_function = parent.symbol < p->symbol_count && p->is_function[parent.symbol] &&
                           parent.end - parent.start <= p->small_function;
  if (depth > MAX_WHOLE_DEPTH) chunker_give_up(p, CHUNKER_TOO_DEEP);
  if ((depth < MAX_DEPTH || p->whole) && (!in_small_body || has_hint(p, parent)) && ts_tree_cursor_goto_first_child(cursor)) {
    do {
      TSNode node = ts_tree_cursor_current_node(cursor);
      if (!ts_node_is_named(node)) continue;
      uint16_t field = ts_tree_cursor_current_field_id(cursor);
      uint32_t child = append(p, node, field);
      bool is_body = (field && field == p->body_field) || p->nodes[child].end == parent.end;
      if (is_small_function && is_body) p->nodes[child].field |= CHUNKER_SMALL_BODY;
      flatten(p, cursor, child, depth + 1, in_small_body || (is_small_function && is_body));
    } while (ts_tree_cursor_goto_next_sibling(cursor));
    ts_tree_cursor_goto_parent(cursor);
  }
  p->nodes[index].after = p->node_count;
}

static void run(chunker_parser *p, const TSLanguage *language, uint64_t timeout_micros) {
  TSParser *parser = ts_parser_new();
  if (!ts_parser_set_language(parser, guard(p, language))) chunker_give_up(p, CHUNKER_UNKNOWN_ABI);
  ts_parser_set_timeout_micros(parser, timeout_micros);
  TSTree *tree = ts_parser_parse(parser, NULL, (TSInput){p, read_piece, 0});
  if (tree) {
    TSNode root = ts_tree_root_node(tree);
    p->has_error = ts_node_has_error(root);
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    flatten(p, &cursor, append(p, root, 0), 0, false);
    ts_tree_cursor_delete(&cursor);
  } else {
    p->status = CHUNKER_TIMED_OUT;
  }
  // The program may have set an allocator of its own since.
  if (!chunker_allocator_installed()) {
    ts_tree_delete(tree);
    ts_parser_delete(parser);
  }
}

int chunker_parse(chunker_parser *p, const TSLanguage *language, const char *text, uint32_t size,
                  const chunker_shift *shifts, uint32_t shift_count, const uint32_t *hints, uint32_t hint_count,
                  const uint8_t *is_function, uint16_t body_field, uint32_t small_function, bool whole,
                  uint64_t timeout_micros) {
  if (p->node_capacity > KEPT_NODES) {
    free(p->nodes);
    p->nodes = NULL;
    p->node_capacity = 0;
  }
  p->node_count = 0;
  p->status = CHUNKER_OK;
  p->work = WORK_PER_FILE + (int64_t)WORK_PER_BYTE * size;
  p->text = text;
  p->size = size;
  p->shifts = shifts;
  p->shift_count = shift_count;
  p->hints = hints;
  p->hint_count = hint_count;
  p->is_function = is_function;
  p->symbol_count = ts_language_symbol_count(language);
  p->body_field = body_field;
  p->small_function = small_function;
  p->whole = whole;

  chunker_running = p;
  if (!setjmp(p->give_up)) run(p, language, timeout_micros);
  if (p->scanner) p->scanner->destroy(p->scanner_state);
  chunker_running = NULL;

  chunker_arena_clear(&p->arena);
  p->scanner = NULL;
  p->text = NULL; // Go's memory must not be kept
  p->shifts = NULL;
  p->hints = NULL;
  p->is_function = NULL;
  return p->status;
}

chunker_parser *chunker_parser_new(void) { return calloc(1, sizeof(chunker_parser)); }

void chunker_parser_delete(chunker_parser *p) {
  free(p->arena.blocks);
  free(p->nodes);
  free(p);
}

void chunker_reset_lua(const TSLanguage *language) { language->scanner.deserialize(NULL, "\0\0", 2); }
