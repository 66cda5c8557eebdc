"""Workbooks for tests, written by a library that the product does not use."""

import openpyxl


def write_book(path, change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    if change:
        change(book.worksheets[0])
    book.save(path)
    return path
