// Package chart draws saved reports as SVG.
package chart

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/plot/plotter"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/bench/internal/speed"
)

// Command returns `bench chart`.
func Command() *cobra.Command {
	var scores map[string]string
	var metric string
	quality := drawing("quality", "Draw quality against time to first answer, from `bench speed --json`",
		func(rows []harness.Row) (chart, error) { return qualityPlot(rows, scores, metric) })
	quality.Flags().StringToStringVar(&scores, "quality", nil, "each tool's quality, such as indexer=0.8,semble=0.7")
	quality.Flags().StringVar(&metric, "metric", "NDCG@10", "what the quality figures are")
	command := &cobra.Command{Use: "chart", Short: "Draw saved reports as SVG, on standard output"}
	command.AddCommand(quality, drawing("scale", "Draw time against corpus size, from `bench scale --json`", scalePlot))
	return command
}

func drawing(name, short string, build func([]harness.Row) (chart, error)) *cobra.Command {
	return &cobra.Command{Use: name + " REPORT...", Short: short, Args: cobra.MinimumNArgs(1), RunE: func(command *cobra.Command, files []string) error {
		var rows []harness.Row
		var report harness.Report
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			report = harness.Report{}
			if json.Unmarshal(data, &report) != nil || report.Version != harness.ReportVersion {
				return fmt.Errorf("%s is not a report of version %d; save one with --json", file, harness.ReportVersion)
			}
			rows = append(rows, report.Rows...)
		}
		p, err := build(rows)
		if err != nil {
			return err
		}
		p.caption = report.Hardware + "; " + report.Model
		return p.writeSVG(command.OutOrStdout())
	}}
}

func scalePlot(rows []harness.Row) (chart, error) {
	p := chart{title: "Time against corpus size", x: axis{label: "Files", log: true, format: harness.Count.Format}, y: timeAxis("Time")}
	slices.SortStableFunc(rows, func(a, b harness.Row) int { return a.Files - b.Files })
	for _, measure := range []string{speed.FirstIndex, speed.WatchedSave, speed.HybridMedian} {
		line := series{name: measure}
		for _, row := range rows {
			if row.Measure == measure && row.Files > 0 && row.Value > 0 {
				line.points = append(line.points, plotter.XY{X: float64(row.Files), Y: row.Value})
			}
		}
		if line.points == nil {
			return p, fmt.Errorf("no row gives %q by size; save a report with `bench scale DIR --json`", measure)
		}
		p.series = append(p.series, line)
	}
	return p, nil
}

func qualityPlot(rows []harness.Row, scores map[string]string, metric string) (chart, error) {
	p := chart{
		title: "Quality against time to first answer", x: timeAxis("A whole build and one search"),
		y: axis{label: metric, format: func(v float64) string { return strconv.FormatFloat(v, 'f', 2, 64) }},
	}
	if len(scores) == 0 {
		return p, errors.New("give each tool's quality, such as --quality indexer=0.8,semble=0.7")
	}
	times := map[string]float64{}
	for _, row := range rows {
		if row.Measure == speed.FirstAnswer {
			times["indexer"], times[row.Against] = row.Value, row.Reference
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(scores)) {
		score, err := strconv.ParseFloat(scores[tool], 64)
		if err != nil || !(score >= 0 && score <= 1) {
			return p, fmt.Errorf("--quality: %s has %q; give a number from 0 to 1", tool, scores[tool])
		}
		if times[tool] <= 0 {
			return p, fmt.Errorf("the reports time %q, but not %s; run `bench speed DIR --json` with that peer", slices.Sorted(maps.Keys(times)), tool)
		}
		p.series = append(p.series, series{tool, plotter.XYs{{X: times[tool], Y: score}}})
	}
	return p, nil
}

func timeAxis(label string) axis {
	return axis{label: label, log: true, format: harness.Seconds.Format}
}
