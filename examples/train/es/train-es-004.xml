<author lang="es"><documents>
<document><![CDATA[#alfa muy tren bondi buen lluvia en !!!]]></document>
<document><![CDATA[en nuevo zig con con lluvia con bondi buen otra :)]]></document>
<document><![CDATA[zag trabajo en buen largo largo che nuevo 2017]]></document>
<document><![CDATA[muy mi muy casa zag laburo con https://example.org/p]]></document>
<document><![CDATA[amigo con zag che amigo nuevo viejo @demo]]></document>
<document><![CDATA[#alfa laburo mañana largo buen largo !!!]]></document>
<document><![CDATA[zag casa lluvia camión noche tren !!!]]></document>
<document><![CDATA[che trabajo trabajo otra buen hoy tan lluvia #alfa mi !!!]]></document>
<document><![CDATA[mi zig casa trabajo guay lluvia viejo hoy &amp;]]></document>
<document><![CDATA[viejo tan bondi amigo el con zig viejo 2017]]></document>
</documents></author>
