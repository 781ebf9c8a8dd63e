package derive

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// principalAxes centres rows, and returns the n unit vectors along which they
// vary most, in that order.
func principalAxes(ctx context.Context, rows [][]float32, n int) ([][]float32, error) {
	if len(rows) <= n {
		return nil, errors.New("the vocabulary has too few words")
	}
	centre(rows)
	covariance, err := scatter(ctx, rows)
	if err != nil {
		return nil, err
	}
	if err := orthogonalize(ctx, covariance); err != nil {
		return nil, err
	}
	slices.SortStableFunc(covariance, func(a, b []float64) int { return cmp.Compare(dot(b, b), dot(a, a)) })
	axes := make([][]float32, n)
	for i := range axes {
		length := math.Sqrt(dot(covariance[i], covariance[i]))
		if !(length > 0) || math.IsInf(length, 0) {
			return nil, errors.New("the token table is not finite, or hardly varies")
		}
		for _, x := range covariance[i] {
			axes[i] = append(axes[i], float32(x/length))
		}
	}
	return axes, nil
}

func centre(rows [][]float32) {
	sums := make([]float64, len(rows[0]))
	for _, row := range rows {
		for j, x := range row {
			sums[j] += float64(x)
		}
	}
	mean := make([]float32, len(sums))
	for j, sum := range sums {
		mean[j] = float32(sum / float64(len(rows)))
	}
	for _, row := range rows {
		for j := range row {
			row[j] -= mean[j]
		}
	}
}

// scatter returns the dot products of the columns of rows.
func scatter(ctx context.Context, rows [][]float32) ([][]float64, error) {
	const blockRows = 512 // A block's columns fit in the CPU's cache.
	width := len(rows[0])
	products, columns := make([][]float64, width), make([][]float32, width)
	for j := range products {
		products[j] = make([]float64, width)
	}
	for block := range slices.Chunk(rows, blockRows) {
		for j := range columns {
			columns[j] = columns[j][:0]
			for _, row := range block {
				columns[j] = append(columns[j], row[j])
			}
		}
		err := forEach(ctx, width, func(i int) {
			partial := make([]float32, i+1)
			dots(partial, columns[i], columns)
			for j, x := range partial {
				products[i][j] += float64(x)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	for i := range products {
		for j := range i {
			products[j][i] = products[i][j]
		}
	}
	return products, nil
}

// orthogonalize rotates pairs of rows until all are orthogonal (one-sided
// Jacobi). The rows of a symmetric matrix become eigenvectors, each as long as
// its eigenvalue.
//
//go:norace
func orthogonalize(ctx context.Context, m [][]float64) error {
	const maxSweeps, tolerance = 30, 1e-7
	squares := make([]float64, len(m))
	for range maxSweeps {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, row := range m {
			squares[i] = dot(row, row)
		}
		rotated := false
		for i, a := range m {
			for j, b := range m[:i] {
				overlap := dot(a, b)
				if !(math.Abs(overlap) > tolerance*math.Sqrt(squares[i]*squares[j])) {
					continue
				}
				rotated = true
				zeta := (squares[j] - squares[i]) / (2 * overlap)
				tan := math.Copysign(1, zeta) / (math.Abs(zeta) + math.Sqrt(1+float64(zeta*zeta)))
				cos := 1 / math.Sqrt(1+float64(tan*tan))
				sin := cos * tan
				for k, x := range a {
					a[k], b[k] = float64(cos*x)-float64(sin*b[k]), float64(sin*x)+float64(cos*b[k])
				}
				squares[i] -= float64(tan * overlap)
				squares[j] += float64(tan * overlap)
			}
		}
		if !rotated {
			break
		}
	}
	return nil
}

//go:norace
func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return sum
}

// dots sets each dst[i] to the dot product of v and others[i]. It does four at
// a time, so that the CPU can overlap the additions. The race detector would
// make it ten times slower, so it checks only the callers.
//
//go:norace
func dots(dst, v []float32, others [][]float32) {
	last := len(dst) - 1
	for i := 0; i <= last; i += 4 {
		a, b := others[i][:len(v)], others[min(i+1, last)][:len(v)]
		c, d := others[min(i+2, last)][:len(v)], others[min(i+3, last)][:len(v)]
		var sa, sb, sc, sd float32
		for k, x := range v {
			sa += float32(x * a[k])
			sb += float32(x * b[k])
			sc += float32(x * c[k])
			sd += float32(x * d[k])
		}
		copy(dst[i:], []float32{sa, sb, sc, sd})
	}
}

// forEach calls work for 0 up to n, on all cores.
func forEach(ctx context.Context, n int, work func(i int)) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}
