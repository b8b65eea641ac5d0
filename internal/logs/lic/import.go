package lic

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// ErrPlayed marks a run that cannot take logs.
var ErrPlayed = errors.New("holds conversations that astray played; choose another with --name")

// Imported says what became of the logs.
type Imported struct {
	Run       store.Run // zero if no conversation was found
	Added     int
	Known     int      // were in the run already
	Unmatched []string // the ids that none of the problems has
	Warnings  []string
	Bad       []error // the lines and files that could not be read
}

// Bounds on what is held in memory before it is written, and on the faults
// after which a file is given up.
const (
	batchSize  = 512
	batchBytes = 32 << 20
	maxBad     = 100
)

// Import adds the conversations in the files to the named run, unless it has
// them already. Their instructions are looked for among the problems.
func Import(ctx context.Context, w *store.Writer, run string, files []string, problems []task.Problem) (Imported, error) {
	im := &importer{
		w: w, name: run,
		records:      make(map[[2]string]*data.Record),
		respelled:    make(map[instructionKey]*data.Record),
		hashes:       make(map[instructionKey]string),
		instructions: make(map[string]int64),
		conditions:   make(map[[2]string]transcript.Condition),
		cells:        make(map[cellKey]*cell),
		stored:       make(map[origin]store.Result),
		taken:        make(map[store.Key]bool),
	}
	for _, p := range problems {
		rec := p.Record()
		im.records[[2]string{rec.Task, rec.ID}] = rec
		if key := keyOf(rec.Task, rec.ID, ""); im.respelled[key] == nil {
			im.respelled[key] = rec
		}
	}
	if err := im.survey(ctx); err != nil {
		return im.Imported, err
	}
	for _, file := range files {
		if err := im.read(ctx, file); err != nil {
			return im.Imported, err
		}
	}
	err := im.flush()
	return im.Imported, err
}

type importer struct {
	Imported
	w     *store.Writer
	name  string
	notes store.Notes

	records      map[[2]string]*data.Record         // by task and id
	respelled    map[instructionKey]*data.Record    // for logs that spell the id otherwise
	hashes       map[instructionKey]string          // each made from the first spelling that the run saw
	instructions map[string]int64                   // by hash
	conditions   map[[2]string]transcript.Condition // by task and treatment
	cells        map[cellKey]*cell
	stored       map[origin]store.Result
	taken        map[store.Key]bool

	batch []entry
	bytes int
}

// An entry is a conversation that waits to be written.
type entry struct {
	*record
	instruction  store.Instruction
	conversation transcript.Conversation
}

type cellKey struct{ condition, task, data string }

type cell struct {
	store.Cell
	joining []store.Member
}

// An origin identifies a logged conversation within a run.
type origin struct {
	condition, instruction int64
	id                     string
}

// survey notes what the run holds already.
func (im *importer) survey(ctx context.Context) error {
	run, err := im.w.Run(ctx, im.name)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	im.notes = run.Notes
	cells, err := im.w.Cells(ctx, run.ID)
	if err != nil {
		return err
	}
	for _, c := range cells {
		if !c.Condition.Imported {
			return fmt.Errorf("the run %q %w", im.name, ErrPlayed)
		}
		im.pool(c.Task, c.Condition)
	}
	instructions, err := im.w.Instructions(ctx, run.ID)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(instructions)) {
		in := instructions[id]
		_, version, _ := strings.Cut(in.Hash, versionMark)
		key := keyOf(in.Task, in.TaskID, version)
		im.hashes[key] = cmp.Or(im.hashes[key], in.Hash)
	}
	return im.w.EachResult(ctx, run.ID, func(r *store.Result) {
		im.stored[origin{r.ConditionID, r.Instruction, r.Origin}], im.taken[r.Key] = store.Result{ID: r.ID, Key: r.Key, State: r.State}, true
	})
}

// pool returns the first condition of the task that differs from c at most in
// its user and judge. Logs name those loosely, so they split no cell.
func (im *importer) pool(task string, c transcript.Condition) transcript.Condition {
	key := treatmentOf(task, c)
	first, ok := im.conditions[key]
	if !ok {
		first, im.conditions[key] = c, c
	}
	return first
}

func treatmentOf(task string, c transcript.Condition) [2]string {
	c.User, c.Judge = "", ""
	return [2]string{task, c.Hash()}
}

func (im *importer) read(ctx context.Context, path string) error {
	f := os.Stdin
	if path == "-" {
		path = "standard input"
	} else {
		var err error
		if f, err = os.Open(path); err != nil {
			im.Bad = append(im.Bad, err)
			return nil
		}
		defer func() { _ = f.Close() }() // only read
	}
	s, err := newScanner(f)
	if err != nil {
		im.Bad = append(im.Bad, fmt.Errorf("%s: %w", path, err))
		return nil
	}
	before, tornAt := len(im.Bad), 0
	reject := func(line int, err error) { im.Bad = append(im.Bad, fmt.Errorf("%s:%d: %w", path, line, err)) }
	for s.Scan() {
		if tornAt > 0 {
			reject(tornAt, errors.New("the line is cut short"))
			tornAt = 0
		}
		if len(im.Bad)-before >= maxBad {
			reject(s.line, fmt.Errorf("%d lines are bad, so the rest of the file was not read", maxBad))
			break
		}
		if err := im.add(s.Bytes()); err != nil && torn(s.Bytes()) {
			tornAt = s.line
		} else if err != nil {
			reject(s.line, err)
		}
		if len(im.batch) >= batchSize || im.bytes >= batchBytes {
			if err := cmp.Or(im.flush(), ctx.Err()); err != nil {
				return err
			}
		}
	}
	if tornAt > 0 {
		im.warnf("%s:%d: skipped the last line, which is cut short", path, tornAt)
	}
	if err := s.Err(); errors.Is(err, bufio.ErrTooLong) {
		reject(s.line, fmt.Errorf("no conversation ends within the limit of %d MiB, so the rest of the file was not read", maxRecord>>20))
	} else if err != nil {
		reject(s.line, err)
	}
	return nil
}

func (im *importer) warnf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(im.Warnings, text) {
		im.Warnings = append(im.Warnings, text)
	}
}

func (im *importer) add(line []byte) error {
	r, err := parse(line)
	if err != nil {
		return err
	}
	id := string(r.TaskID)
	rec := cmp.Or(im.records[[2]string{r.Task, id}], im.respelled[keyOf(r.Task, id, "")])
	c, err := r.conversation(rec)
	if err != nil {
		return err
	}
	in := store.Instruction{Hash: transcript.Hash(im.name, r.Task, fold(id)), Task: r.Task, TaskID: publishedID(id)}
	if len(c.Turns) > 0 {
		in.System = c.Turns[0].System
	}
	key := keyOf(r.Task, id, "")
	if x := r.Astray; x != nil {
		if in.Group, in.Shards, key.version = x.Group, x.Shards, x.Version; x.Version != "" {
			in.Hash += versionMark + x.Version
		}
	}
	in.Hash = cmp.Or(im.hashes[key], in.Hash)
	im.hashes[key] = in.Hash
	if rec != nil {
		in.TaskID, in.Group, in.Shards, in.Record = rec.ID, rec.Group, len(rec.Shards), rec.Raw
	}
	im.batch, im.bytes = append(im.batch, entry{r, in, c}), im.bytes+len(line)
	return nil
}

// versionMark parts an imported instruction's hash from the hash that it had
// where astray played it.
const versionMark = "@"

// flush writes the batch. Cells learn of a conversation before it is saved, so
// an import that is cut off shows as unfinished until it is repeated.
func (im *importer) flush() (err error) {
	batch := im.batch
	if im.batch, im.bytes = nil, 0; len(batch) == 0 {
		return nil
	}
	if im.Run.ID == 0 {
		if im.Run, err = im.w.StartRun(im.name, im.notes); err != nil {
			return err
		}
	}
	if err := im.addInstructions(batch); err != nil {
		return err
	}
	var fresh []*store.Conversation
	var grown []*cell
	for _, e := range batch {
		cells, err := im.cellsOf(e.record)
		if err != nil {
			return err
		}
		c := im.place(e, cells[0].ConditionID)
		if c == nil {
			im.Known++
			continue
		}
		fresh = append(fresh, c)
		for _, cell := range cells {
			if cell.joining == nil {
				grown = append(grown, cell)
			}
			cell.joining = append(cell.joining, store.Member{Instruction: c.Instruction, Runs: c.Number})
		}
	}
	for _, c := range grown {
		if err := im.w.AddCell(im.Run, &c.Cell, c.joining); err != nil {
			return err
		}
		c.joining = nil
	}
	var g errgroup.Group // so that they share a commit
	for _, c := range fresh {
		g.Go(func() error { return im.w.Save(c, 0) })
	}
	im.Added += len(fresh)
	return g.Wait()
}

func (im *importer) addInstructions(batch []entry) error {
	var list []*store.Instruction
	for _, e := range batch {
		if _, ok := im.instructions[e.instruction.Hash]; !ok {
			im.instructions[e.instruction.Hash], list = 0, append(list, &e.instruction)
		}
	}
	if err := im.w.AddInstructions(list...); err != nil {
		return err
	}
	for _, in := range list {
		if im.instructions[in.Hash] = in.ID; in.Record == nil {
			im.Unmatched = append(im.Unmatched, in.TaskID)
		}
	}
	return nil
}

// cellsOf returns the cells that hold a record's conversation, making those
// that are new. Only astray's own logs name more than one.
func (im *importer) cellsOf(r *record) ([]*cell, error) {
	condition, versions, scripted := r.condition(), []string{""}, catalog.AnswersEveryTurn(r.Task)
	// A run that has a cell named lazy goes on filling it, so that nothing is added twice.
	if condition.Setting == lazy && im.conditions[treatmentOf(r.Task, condition)].Setting != lazy {
		condition.Setting = sim.Sharded
	}
	if pooled := im.pool(r.Task, condition); r.Astray != nil {
		versions, scripted = r.Astray.Data, r.Astray.Scripted
	} else {
		if pooled.User != condition.User && !scripted {
			im.warnf("conversations whose user was %s share a cell with those of %s; to keep them apart, import each under its own --name", condition.User, pooled.User)
		}
		condition = pooled
	}
	var cells []*cell
	for _, version := range versions {
		key := cellKey{condition.Hash(), r.Task, version}
		if im.cells[key] == nil {
			im.cells[key] = &cell{Cell: store.Cell{Condition: condition, Task: r.Task, Data: version, Scripted: scripted}}
			if err := im.w.AddCell(im.Run, &im.cells[key].Cell, nil); err != nil {
				return nil, err
			}
		}
		cells = append(cells, im.cells[key])
	}
	return cells, nil
}

// place gives a conversation its key, or returns nil if the run has it. One
// that was imported before it had a score gives way to its scored self.
func (im *importer) place(e entry, condition int64) *store.Conversation {
	from := origin{condition, im.instructions[e.instruction.Hash], string(e.ID)}
	old, known := im.stored[from]
	if known && (old.ID == 0 || old.State == transcript.Scored || e.conversation.State != transcript.Scored) {
		return nil
	}
	c := &store.Conversation{ID: old.ID, Key: old.Key, Origin: from.id, Conversation: e.conversation}
	if !known {
		c.Key = store.Key{ConditionID: condition, Instruction: from.instruction, Number: 1}
		for im.taken[c.Key] {
			c.Number++
		}
	}
	im.stored[from], im.taken[c.Key] = store.Result{Key: c.Key, State: c.State}, true
	return c
}
