# yaml-language-server: $schema=./spec.schema.json
# Each file becomes a page of the docs, and a module of the Python package.
title: Loans
doc: Borrowing a book, and bringing it back.

# Commands are what an app asks for.
commands:
  book.borrow:
    doc: Lends a copy of a book.
    lands_as: [book.borrowed]  # the events that it leads to
    refusals:
      no_copy: Every copy is out.
    fields:
      isbn:
        type: Isbn  # a shape, defined below
        doc: The book to lend.
      days:
        type: integer
        minimum: 1
        maximum: 60
        optional: true  # may be absent; to allow null, write `integer | null`
        default: 14
        unit: days
        doc: How long the loan lasts.
    # Examples are checked against the fields, and shown in the docs.
    examples:
      - {isbn: "9780000000002", days: 21}

  book.return:
    doc: Ends a loan.
    lands_as: [book.returned]
    refusals:
      no_loan: There is no such loan, or it has ended.
    fields:
      loan: string  # short for `loan: {type: string}`
    examples:
      - {loan: loan_17}

# Events are what happened.
events:
  book.borrowed:
    doc: A copy was lent.
    fields:
      loan:
        type: string
        doc: The new loan's id.
      book: Book
    examples:
      - {loan: loan_17, book: {isbn: "9780000000002", title: A Year of Bread, subjects: [cooking]}}

  book.returned:
    doc: A copy came back.
    fields:
      loan:
        type: string
        doc: The loan that ended.
      condition:
        enum: [good, worn, damaged]
        open: true  # readers expect other values too, so adding one breaks nobody
        doc: The state that the copy is in.
    examples:
      - {loan: loan_17, condition: good}

# Shapes are named types, which any file can use.
shapes:
  Isbn:
    doc: A book's number, without hyphens.
    type: string
    pattern: ^[0-9]{13}$

  Book:
    doc: A title in the catalogue.
    fields:
      isbn: Isbn
      title: string
      subjects: string[]
