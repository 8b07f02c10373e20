package dashboard

// standingsExtra is the rows that the standings need beyond one a lane, with
// two epochs left above them.
const standingsExtra = 4

// standingsIn returns the standings that the epochs pane shows, if any. With the
// focus and little room, it keeps to the epochs.
func standingsIn(v *view, a area) (goal string, lines []string) {
	roomy := a.height > 2*(len(v.now.Racing())+standingsExtra)
	if !v.now.Over() || a.focused && !roomy {
		return "", nil
	}
	return standingsTable(v, a.width)
}

func standingsTable(v *view, width int) (goal string, lines []string) {
	t := v.tables(v.now.Racing(), 24)
	title, table := t.StandingsTable()
	if table == nil {
		return "", nil
	}
	if table.Width(0) > width {
		table[0].Head, table[0].Cells = "", nil
		t.NameWidth = width - table.Width(0) - 2
		_, table = t.StandingsTable()
		table[0].Head = ""
	}
	return title, table.Lines(v.Theme, width)
}
