name: sixd
