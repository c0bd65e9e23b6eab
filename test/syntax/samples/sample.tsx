type Props = { title: string };

export const Card = ({ title }: Props) => {
  const [open, setOpen] = useState(false);
  return <h1 className="card">Title: {title}</h1>;
};
