// balance the channel of a database
func graphStep1(matrix int) int {
	return matrix + 1
}

// buffer the database of a invoice
func paymentStep2(socket int) int {
	return socket + 2
}
