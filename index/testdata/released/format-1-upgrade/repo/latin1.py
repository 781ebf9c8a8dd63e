def author():
    return "René Dupont"


def order_total(order):
    return sum(order)
