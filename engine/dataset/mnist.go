package dataset

import (
	"context"
	"embed"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"descent/engine/kernel"
)

// The MNIST database is by Yann LeCun and Corinna Cortes, under CC BY-SA 3.0.
//
//go:embed mnist/*.gz
var mnistFiles embed.FS

const (
	mnistPixels     = 28 * 28
	mnistTestRows   = 10_000
	mnistPCARows    = 41_000
	mnistComponents = 300
)

// MNIST is the standard split, with pixels divided by 255.
func MNIST[T kernel.Float](ctx context.Context, sparse bool, progress Progress) (*Data[T], error) {
	return mnist[T](ctx, 60_000, sparse, progress)
}

// MNISTComponents is 300 principal components of the first 41,000 training
// images and of the test images.
func MNISTComponents[T kernel.Float](ctx context.Context, progress Progress) (*Data[T], error) {
	d, err := mnist[T](ctx, mnistPCARows, false, progress)
	if err != nil {
		return nil, err
	}
	return d, reduce(ctx, d, mnistComponents, progress)
}

// MNISTComponentsOf is like MNISTComponents, but finds the components from some
// of its training rows, and has others of them as its test rows.
func MNISTComponentsOf[T kernel.Float](ctx context.Context, train, held []int32) (*Data[T], error) {
	d, err := mnist[T](ctx, mnistPCARows, false, noProgress)
	if err != nil {
		return nil, err
	}
	d.Train, d.Test = d.Train.pick(train), d.Train.pick(held)
	return d, reduce(ctx, d, mnistComponents, noProgress)
}

// pick copies some rows of a dense set.
func (s *Set[T]) pick(rows []int32) Set[T] {
	picked := Set[T]{Dense: kernel.NewMatrix[T](len(rows), s.Dense.Stride), Y: make([]T, len(rows))}
	for i, row := range rows {
		copy(picked.Dense.Row(i), s.Dense.Row(int(row)))
		picked.Y[i] = s.Y[row]
	}
	return picked
}

func mnist[T kernel.Float](ctx context.Context, trainRows int, sparse bool, progress Progress) (*Data[T], error) {
	// The half on top is for what is made of the pixels, such as their components.
	bytes := int64(trainRows+mnistTestRows) * mnistPixels * int64(kernel.Size[T]()) * 3 / 2
	if err := CheckMemory("MNIST", bytes); err != nil {
		return nil, err
	}
	d := &Data[T]{Info: Info{Task: Classification, Target: unscaled("digit")[0]}}
	for digit := range 10 {
		d.Classes = append(d.Classes, fmt.Sprint(digit))
	}
	for pixel := range mnistPixels {
		d.Features = append(d.Features, Column{Name: fmt.Sprint("pixel", pixel), Scale: 255})
	}
	d.Info = d.withTransform()
	var group errgroup.Group
	group.Go(func() error { return readDigits(ctx, &d.Train, "train", trainRows, sparse, progress) })
	group.Go(func() error { return readDigits(ctx, &d.Test, "t10k", mnistTestRows, sparse, noProgress) })
	return d, group.Wait()
}

// openMNIST returns an embedded file's values, which follow a header of known size.
func openMNIST(name string, header int64) (io.Reader, error) {
	file, err := mnistFiles.Open("mnist/" + name + "-ubyte.gz")
	if err != nil {
		return nil, err
	}
	values, err := gzip.NewReader(file)
	if err == nil {
		_, err = io.CopyN(io.Discard, values, header)
	}
	return values, err
}

func readDigits[T kernel.Float](ctx context.Context, set *Set[T], name string, rows int, sparse bool, progress Progress) error {
	labels, err := openMNIST(name+"-labels-idx1", 8)
	if err != nil {
		return err
	}
	images, err := openMNIST(name+"-images-idx3", 16)
	if err != nil {
		return err
	}
	var shade [256]T
	for i := range shade {
		shade[i] = T(i) / 255
	}
	if sparse {
		inked := rows * mnistPixels / 5
		set.Sparse = kernel.NewSparse[T](rows, inked)
	} else {
		set.Dense = kernel.NewMatrix[T](rows, mnistPixels+1)
	}
	var label [1]byte
	var image [mnistPixels + 1]byte
	image[mnistPixels] = 255 // the constant 1
	for i := range rows {
		if i%4096 == 0 {
			progress("unpacking MNIST", float64(i)/float64(rows))
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		if _, err := io.ReadFull(labels, label[:]); err != nil {
			return err
		}
		if _, err := io.ReadFull(images, image[:mnistPixels]); err != nil {
			return err
		}
		set.Y = append(set.Y, T(label[0]))
		if !sparse {
			row := set.Dense.Row(i)[:len(image)]
			for j := range row {
				row[j] = shade[image[j]]
			}
			continue
		}
		s := &set.Sparse
		for j, ink := range &image {
			if ink != 0 {
				s.Column, s.Value = append(s.Column, int32(j)), append(s.Value, shade[ink])
			}
		}
		s.Start = append(s.Start, len(s.Value))
	}
	return nil
}
