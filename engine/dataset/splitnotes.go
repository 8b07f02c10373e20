package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"descent/engine/dataset/table"
)

// noteSplit says how the rows were split, unless at random, and what came of it for the classes.
func (s *Source) noteSplit(train, test []int32) {
	by := s.splitter
	if by.groups != nil {
		held := by.countGroups(test)
		s.notes.onScoresf("Rows with the same %s stay on one side of the split: %s of %s held out.",
			brief(s.main.Name(by.groupColumn)), countOf(held, ""), countOf(held+by.countGroups(train), "group"))
	}
	switch {
	case by.times == nil:
	case by.timeColumn == "":
		s.notes.onScoresf("Split by time: with no date column, the last rows count as the latest.")
	case by.groups != nil:
		s.notes.onScoresf("The groups held out are those that end latest by %s.", brief(by.timeColumn))
	case len(test) == 0:
		s.notes.onScoresf("Validation rows are the latest by %s (see --split).", brief(by.timeColumn))
	default:
		first := slices.MinFunc(test, func(a, b int32) int { return cmp.Compare(by.times[a], by.times[b]) })
		day := time.Unix(int64(by.times[first]*table.SecondsPerDay), 0).UTC().Format(time.DateOnly)
		s.notes.onScoresf("Test rows are the latest by %s, from %s (see --split).", brief(by.timeColumn), day)
	}
	if s.task == Classification {
		s.noteClasses(train)
	}
}

func (by *splitter) countGroups(rows []int32) int {
	groups := map[int32]bool{}
	for _, row := range rows {
		groups[by.groups[row]] = true
	}
	return len(groups)
}

// noteClasses gives the classes' shares of the training rows, commonest first.
func (s *Source) noteClasses(train []int32) {
	counts := map[string]int{}
	for _, row := range train {
		counts[s.classes[int(s.main.y[row])]]++
	}
	var shares, untrained []string
	byCount := func(a, b string) int { return counts[b] - counts[a] }
	for _, class := range slices.SortedStableFunc(slices.Values(s.classes), byCount) {
		shares = append(shares, fmt.Sprintf("%s (%s)", class, percent(counts[class], len(train))))
		if counts[class] == 0 {
			untrained = append(untrained, class)
		}
	}
	s.noteList("Class shares: ", shares)
	s.noteList("Classes with no training rows (see --split): ", untrained)
}

func (s *Source) noteUnseen(b *binding, test []int32) {
	var counted []string
	for i, in := range b.columns {
		if categories, rows := b.unseen(i, test); categories > 0 {
			counted = append(counted, fmt.Sprintf("%s (%s, in %s)", b.Name(in.index), countOf(categories, ""), countOf(rows, "row")))
		}
	}
	s.noteList("Test categories that training never saw: ", counted)
}

func (s *Source) noteList(lead string, items []string) {
	if len(items) > 0 {
		s.notes.onScoresf("%s%s.", lead, strings.Join(items, ", "))
	}
}

// percent is like "5.2%". It never rounds a few rows to none.
func percent(part, whole int) string {
	share := 100 * float64(part) / float64(whole)
	if part > 0 && share < 0.1 {
		return "<0.1%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", share), ".0") + "%"
}
