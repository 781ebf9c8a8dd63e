package rest

import (
	"bytes"
	"context"
	"errors"
	"net/http"
)

// Bulk performs actions, each given as its lines in the bulk format. An action may
// be performed twice. It checks every item, and sends again those whose failure is transient.
func (c *Client) Bulk(ctx context.Context, actions [][]byte) error {
	for len(actions) > 0 {
		// While some items get through, the cluster is slow rather than broken, and the attempts start over.
		before := len(actions)
		err := c.retry(ctx, func() (err error) {
			actions, err = c.bulkOnce(ctx, actions)
			return err
		})
		failure, ours := errors.AsType[*Error](err)
		switch {
		case ours && failure.Status == http.StatusRequestEntityTooLarge && len(actions) > 1:
			if err := c.Bulk(ctx, actions[:len(actions)/2]); err != nil {
				return err
			}
			actions = actions[len(actions)/2:]
		case ours && failure.Status == http.StatusRequestEntityTooLarge:
			return c.failure(failure.Status, false, "refuses a document of %d bytes; raise http.max_content_length, or the gateway's limit", len(actions[0]))
		case !ours || !failure.transient || len(actions) == before:
			return err
		}
	}
	return nil
}

// bulkOnce returns the actions that are still to be done.
func (c *Client) bulkOnce(ctx context.Context, actions [][]byte) (left [][]byte, err error) {
	var reply struct {
		Items []map[string]struct {
			Status int
			Error  Cause
		}
	}
	if err := c.once(ctx, http.MethodPost, "/_bulk?filter_path=items.*.status,items.*.error", bytes.Join(actions, nil), &reply); err != nil {
		return actions, err
	}
	if len(reply.Items) != len(actions) {
		return actions, c.failure(http.StatusOK, false, "accounted for %d of %d documents; check any gateway before it", len(reply.Items), len(actions))
	}
	for i, item := range reply.Items {
		if len(item) != 1 {
			return actions, c.notOpenSearch()
		}
		for _, outcome := range item {
			if outcome.Status == http.StatusOK || outcome.Status == http.StatusCreated {
				continue
			}
			failure := c.statusError(outcome.Status, outcome.Error)
			failure.transient = failure.transient || outcome.Status == http.StatusConflict
			if !failure.transient {
				return actions, failure
			}
			left, err = append(left, actions[i]), failure
		}
	}
	return left, err
}
